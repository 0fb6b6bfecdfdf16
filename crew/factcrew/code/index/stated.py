"""Finds the values that prose states: literals, figures and switches."""

import ast
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from factcrew.code.index.settings import UNKNOWN
from factcrew.documents.python import parse
from factcrew.quantities.figures import find_figures

INLINE_CODE = re.compile(r"(?<!`)(`+)(?P<code>[^`]{1,300})\1(?!`)")
SWITCHES = {"enabled": True, "on": True, "true": True, "disabled": False, "off": False, "false": False}

_BARE = re.compile(
    r"""(?<!\w)(?:"[^"\n]{0,80}"|'[^'\n]{0,80}'|None|(?P<switch>[Tt]rue|[Ff]alse|enabled|disabled"""
    r"|(?:on|off)(?= by default| unless|[.,;]|$)))(?!\w)"
)


class Stated(NamedTuple):
    start: int
    end: int
    text: str
    kind: Literal["number", "switch", "text", "name", "other"]
    measure: str = ""  # a figure's kind, such as duration


def literal(text: str) -> Any:
    if re.fullmatch(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?", text):
        return UNKNOWN  # 10,000 is a figure, though Python would take it for a tuple.
    try:
        (statement,) = parse(text.strip()).body
        return ast.literal_eval(statement.value) if isinstance(statement, ast.Expr) else UNKNOWN
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return UNKNOWN


def masked(text: str) -> str:
    """The text with its inline code blanked out, at the same length."""
    return INLINE_CODE.sub(lambda code: "§" * len(code[0]), text)


def stated_values(text: str) -> list[Stated]:
    """In the order of the text."""
    found = list(_in_code(text))
    plain = masked(text)
    for value in found:
        plain = plain[: value.start] + "§" * (value.end - value.start) + plain[value.end :]
    for match in _BARE.finditer(plain):
        kind: Literal["switch", "other", "text"] = (
            "switch" if match["switch"] else "other" if match[0] == "None" else "text"
        )
        found.append(Stated(*match.span(), text[match.start() : match.end()], kind))
        plain = plain[: match.start()] + "§" * len(match[0]) + plain[match.end() :]
    for figure in find_figures(plain):
        is_year = figure.kind == "date" and figure.text.isdigit()
        if figure.kind not in ("date", "label", "share", "period") or (is_year and "default" in text):
            found.append(
                Stated(figure.start, figure.end, text[figure.start : figure.end], "number", figure.kind)
            )
    return sorted(found)


def _in_code(text: str) -> Iterator[Stated]:
    for match in INLINE_CODE.finditer(text):
        value, (start, end) = literal(match["code"]), match.span("code")
        if isinstance(value, bool):
            yield Stated(start, end, match["code"], "switch")
        elif isinstance(value, int | float):
            with_unit = next(iter(find_figures(match["code"] + text[match.end() : match.end() + 20])), None)
            if with_unit and with_unit.unit and with_unit.end > len(match["code"]):
                end = match.end() + with_unit.end - len(match["code"])
                yield Stated(match.start(), end, text[match.start() : end], "number", with_unit.kind)
            else:
                yield Stated(start, end, match["code"], "number", "count")
        else:
            yield Stated(
                start,
                end,
                match["code"],
                "name" if value is UNKNOWN else "text" if isinstance(value, str) else "other",
            )
