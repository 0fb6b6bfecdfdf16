"""Messages on standard error."""

import sys
from contextlib import suppress

from factcrew.errors import printable


def say(message: str) -> None:
    """As one line of plain text, whatever file names it holds. A full log should not cost the report."""
    with suppress(OSError):
        print(printable(message), file=sys.stderr, flush=True)
