"""Parses a docstring's entries in Google, NumPy and Sphinx style, keeping their positions.

The libraries for this (griffe, docstring-parser) give no offsets, which a finding needs.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from factcrew.documents.positions import lines_of

Role = Literal["parameter", "raises"]

_SECTIONS: dict[str, Role] = {
    **dict.fromkeys(("args", "arguments", "parameters", "params", "other parameters"), "parameter"),
    **dict.fromkeys(("keyword args", "keyword arguments"), "parameter"),
    **dict.fromkeys(("raises", "raise", "exceptions"), "raises"),
}
_NAME = r"(?:\\{0,2}\*){0,2}`{0,2}[A-Za-z_][\w.]*`{0,2}"
_NAMES = rf"(?P<names>{_NAME}(?:, ?{_NAME})*)"
_SPHINX = re.compile(
    rf":(?:(?:param|parameter|arg|argument|keyword|key) +(?:[^:]{{1,200}} )??"
    r"|(?P<raises>raises?|except|exception):? +(?::\w+:)?~?)"
    rf"{_NAMES}(?: *:|(?(raises)\s|:))"
)
_GOOGLE = re.compile(rf"(?:[-*] )?(?::\w+:)?{_NAMES} *(?:\(.*?\))? *:(?!\S)")
_NUMPY = re.compile(rf"(?::\w+:)?{_NAMES}(?: *:(?: .*)?)?$")
_HEADINGS = re.compile(
    r"(?:Returns?|Yields?|Notes?|Examples?|Warnings?|See Also|Usage|Attributes|Todo|TODO|NOTE|Default)\b"
)


class Line(NamedTuple):
    start: int  # of its first character that is not white space
    indent: int
    text: str


class Field(NamedTuple):
    """One documented name at `at`, in an entry that stands at `start:end`."""

    role: Role
    name: str
    at: int
    start: int
    end: int


def read_fields(docstring: str) -> list[Field]:
    lines = [
        Line(at + len(text) - len(text.lstrip()), len(text) - len(text.lstrip()), text.strip())
        for at, text in lines_of(docstring)
        if text.strip()
    ]
    fields: list[Field] = []
    for number, line in enumerate(lines):
        if found := _SPHINX.match(line.text):
            fields += _fields("raises" if found["raises"] else "parameter", found, lines, number)
        elif role := _SECTIONS.get(line.text.lower().removesuffix(":")):
            fields += _section(role, lines, number)
    return fields


def _is_underlined(lines: list[Line], number: int) -> bool:
    return number + 1 < len(lines) and bool(re.fullmatch(r"-{3,}|={3,}", lines[number + 1].text))


def _section(role: Role, lines: list[Line], heading: int) -> Iterator[Field]:
    is_numpy = _is_underlined(lines, heading)
    first = heading + 1 + is_numpy
    if first >= len(lines) or not (is_numpy or lines[heading].text.endswith(":")):
        return
    indent = lines[first].indent
    if not is_numpy and indent <= lines[heading].indent:
        return
    for number in range(first, len(lines)):
        line = lines[number]
        is_heading = _HEADINGS.match(line.text) or line.text.lower().removesuffix(":") in _SECTIONS.keys() - {
            "args",
            "params",
            "parameters",
            "arguments",
            "exceptions",
        }
        if line.indent < indent or _is_underlined(lines, number) or (line.indent == indent and is_heading):
            return
        if line.indent == indent and (found := (_NUMPY if is_numpy else _GOOGLE).match(line.text)):
            is_described = ":" in line.text or (number + 1 < len(lines) and lines[number + 1].indent > indent)
            yield from _fields(role, found, lines, number) if is_described else ()


def _fields(role: Role, found: re.Match[str], lines: list[Line], number: int) -> Iterator[Field]:
    line = last = lines[number]
    for later in lines[number + 1 :]:
        if later.indent <= line.indent or later.text.startswith((":param", ":type", ":raise", ":return")):
            break
        last = later
    for name in re.finditer(r"(?:[A-Za-z_]\w*\.)*([A-Za-z_]\w*)", found["names"]):
        is_starred = found["names"][: name.start()].endswith("*")
        is_remark = name.start() > 0 and name[0] in ("optional", "required")
        if role == "raises" or not (is_starred or "." in name[0] or is_remark):
            at = line.start + found.start("names") + name.start(1)
            yield Field(role, name[1], at, line.start, last.start + len(last.text))
