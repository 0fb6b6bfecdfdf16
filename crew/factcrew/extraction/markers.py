"""The comments with which an author switches checking off and on."""

import re
from bisect import bisect_right

from factcrew.documents import Document

_MARKER = re.compile(r"<!--\s*factcrew[:\s-]\s*(off|on)\s*-->|^\.\. factcrew (off|on)[ \t\r]*$", re.I | re.M)


class Switches:
    def __init__(self, document: Document) -> None:
        markers = list(_MARKER.finditer(document.text))
        # A marker that a reader can see, as in a code example, is only being talked about.
        shown = [
            (span.start, span.end)
            for block in (document.blocks if markers and document.format != "text" else ())
            for visible in _MARKER.finditer(block.text)
            if (span := document.span(block, *visible.span()))
        ]
        live = [
            one for one in markers if not any(start < one.end() and one.start() < end for start, end in shown)
        ]
        self._places = [marker.start() for marker in live]
        self._off = [False, *((marker[1] or marker[2]).lower() == "off" for marker in live)]

    def __bool__(self) -> bool:
        return bool(self._places)

    def is_off(self, offset: int) -> bool:
        return self._off[bisect_right(self._places, offset)]
