"""Shows a spreadsheet's value as its number format does, and in full where the format hides some of it."""

import re
from datetime import date, datetime, time, timedelta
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
_CONDITION = re.compile(r"\[(<>|[<>]=?|=) ?(-?\d+(?:\.\d+)?)\]")
_SECTION_END = re.compile(r';(?=(?:[^"]*"[^"]*")*[^"]*$)')
_SCALE_MARK = re.compile(r" ?\b(?:[kmb]|[mb]n|mm|thousands?|[mb]illions?|[mb]ln|mio|tsd)\b\.?", re.IGNORECASE)
_CURRENCY_CODES = {"USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD"}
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
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)
    return str(value)


def in_full(value: object, number_format: str) -> tuple[str | None, int]:
    """The number with the digits that its format rounds or scales away, if any, and the format's scale."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None, 1
    number = Decimal(f"{value:.15g}")
    tokens, pattern = _section(number, number_format)
    scale = 1000 ** _thousands(pattern) if pattern and not _names_its_unit(tokens, pattern) else 1
    full = _number(number, number_format, in_full=True)
    return (None if full == _number(number, number_format) else full), scale


def _section(value: Decimal, number_format: str) -> tuple[list[str], str]:
    """The tokens of the format's part for this value, and the one among them that stands for the digits."""
    sections = _SECTION_END.split(number_format[:255])
    chosen = sections[value < 0 and len(sections) > 1]
    if _CONDITION.search(sections[0]):
        chosen = next((section for section in sections if _applies(section, value)), "General")
    tokens = _NUMBER_TOKEN.findall(chosen)
    patterns = [token for token in tokens if re.match(r"\.?[#0?]", token)]
    return tokens, patterns[0] if len(patterns) == 1 else ""


def _applies(section: str, value: Decimal) -> bool:
    if not (condition := _CONDITION.search(section)):
        return True
    bound = Decimal(condition[2])
    return ("<" if value < bound else ">" if value > bound else "=") in condition[1]


def _thousands(pattern: str) -> int:
    """Each comma that no digit follows divides by a thousand."""
    return sum(len(part) - len(part.rstrip(",")) for part in pattern.split("."))


def _suffix(tokens: list[str], pattern: str) -> str:
    return "".join(map(_literal, tokens[tokens.index(pattern) + 1 :]))


def _names_its_unit(tokens: list[str], pattern: str) -> bool:
    """Whether the words after scaled digits, as "t" after kilograms, are true only of what is shown."""
    words = re.findall(r"[^\W\d]+", _suffix(tokens, pattern))
    return not all(_SCALE_MARK.fullmatch(word) or word in _CURRENCY_CODES for word in words)


def _number(value: Decimal, number_format: str, *, in_full: bool = False) -> str:
    tokens, pattern = _section(value, number_format)
    if not pattern:  # General, text, fractions and scientific notation
        return f"{value:f}"
    whole, _, decimals = (part.rstrip(",") for part in pattern.partition("."))
    thousands = _thousands(pattern)
    number = abs(value) * 100 ** tokens.count("%")
    if not in_full:
        number = _ROUNDING.quantize(number / 1000**thousands, Decimal(1).scaleb(-len(decimals)))
    elif _names_its_unit(tokens, pattern):
        number /= 1000**thousands
    elif thousands:
        # The "k" or "M" after the digits names the scale, which the full number does not have.
        tokens[tokens.index(pattern) + 1 :] = [f'"{_SCALE_MARK.sub("", _suffix(tokens, pattern))}"']
        whole, decimals = "#,##0", ""
    left, _, right = format(number, ",f" if "," in whole else "f").partition(".")
    right = right.rstrip("0").ljust(decimals.count("0"), "0")
    digits = left.zfill(whole.count("0")) + ("." + right if right else "")
    text = "".join(digits if token == pattern else _literal(token) for token in tokens).strip()
    # A format may show a loss by colour alone.
    has_sign = ";" in number_format and re.search(r"[-−(]", text)
    return "-" + text if value < 0 and not has_sign else text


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
