"""Shows a spreadsheet's value as its number format does."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal

_LITERAL = r'"[^"]*"|\\.|\[[^\]]*\]|[_*].'
_NUMBER_TOKEN = re.compile(rf"{_LITERAL}|[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+|.")
_DATE_TOKEN = re.compile(rf"{_LITERAL}|y+|m+|d+|.", re.IGNORECASE)
_DATE_FIELDS = {
    "yy": "%y",
    "yyyy": "%Y",
    "mm": "%m",
    "mmm": "%b",
    "mmmm": "%B",
    "dd": "%d",
    "ddd": "%a",
    "dddd": "%A",
}
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}"), number_format)
    if isinstance(value, datetime) and value.time() != time():
        return value.isoformat(" ", "seconds" if value.second else "minutes")
    if isinstance(value, date):
        return _date(value, number_format.partition(";")[0])
    return str(value)


def _number(value: Decimal, number_format: str) -> str:
    sections = number_format.split(";")
    own_sign = value < 0 and len(sections) > 1
    tokens = _NUMBER_TOKEN.findall(sections[own_sign])
    patterns = [token for token in tokens if re.match(r"\.?[#0?]", token)]
    if len(patterns) != 1:  # General, text, fractions and scientific notation
        return f"{value:f}"
    pattern = patterns[0].rstrip(",")
    scaled = abs(value) * 100 ** tokens.count("%") / 1000 ** (len(patterns[0]) - len(pattern))
    whole, _, decimals = pattern.partition(".")
    rounded = _ROUNDING.quantize(scaled, Decimal(1).scaleb(-len(decimals)))
    left, _, right = format(rounded, ",f" if "," in whole else "f").partition(".")
    right = right.rstrip("0").ljust(decimals.count("0"), "0")
    digits = left.zfill(whole.count("0")) + ("." + right if right else "")
    text = "".join(digits if token == patterns[0] else _literal(token) for token in tokens).strip()
    # A format may show a loss by colour alone.
    return "-" + text if value < 0 and not (own_sign and re.search(r"[-−(]", text)) else text


def _date(value: date, number_format: str) -> str:
    """Dates in figures alone are given in ISO form, since their order depends on who opens the file."""
    if "mmm" not in number_format.lower() or "h" in re.sub(_LITERAL, "", number_format.lower()):
        return f"{value:%Y-%m-%d}"
    fields = {"d": str(value.day), "m": str(value.month)}
    fields |= {token: value.strftime(code) for token, code in _DATE_FIELDS.items()}
    return "".join(
        fields.get(token.lower()) or _literal(token) for token in _DATE_TOKEN.findall(number_format)
    )


def _literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if token.startswith(("_", "*")):
        return ""
    return token.removeprefix("\\").strip('"')
