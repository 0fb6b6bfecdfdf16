"""Finds the figures in a text (amounts, measures, counts, dates, ratios, shares) and reads their values."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from text_to_num import text2num

from factcrew.language.words import FUNCTION_WORDS, is_common, is_plural, stem
from factcrew.quantities import units
from factcrew.quantities.dates import Date, find_dates

Bound = Literal["", "about", "nearly", "over", "under", "at least", "at most"]
NAMING = ("date", "time", "label")  # the kinds of figure that name something and measure nothing


@dataclass(frozen=True)
class Figure:
    """`text` is the figure with its unit, at `start:end`; its bound ("about", "over") begins at `opening`."""

    start: int
    end: int
    text: str
    kind: str  # a kind from `units`, or count, date, time, label, ratio, share or period
    value: float = 0.0
    unit: str = ""
    step: float = 0.0  # what its last written digit is worth
    upper: float | None = None  # the far end of a range
    bound: Bound = ""
    opening: int = 0
    number: str = ""  # the number as written, without its scale word
    scale: float = 1.0
    noun: str = ""  # what a count counts, or what a label labels
    per: float = 0.0  # the days in "a month" of "$5 a month"
    date: Date = Date()  # noqa: RUF009
    # Whose dollars, which era, which kind of day, or which clock; "" if the text does not say.
    qualifier: str = ""

    @property
    def unsigned(self) -> "Figure":
        return replace(self, value=abs(self.value), text=self.text.lstrip("-−–"))


SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12, "dozen": 12.0}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_DAYS = {"day": 1.0, "week": 7.0, "month": 365 / 12, "quarter": 365 / 4, "year": 365.0, "annum": 365.0}
_PERIODS = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter"}
_PERIODS |= dict.fromkeys(("yearly", "annually"), "year")
_MULTIPLES = {
    "twice": 2.0,
    "doubl": 2.0,
    "tripl": 3.0,
    "trebl": 3.0,
    "quadrupl": 4.0,
    "halv": 0.5,
    "half": 0.5,
}
_BOUNDS: dict[Bound, str] = {
    "at most": "up to|at most|no (?:more|later|longer|greater) than|not more than|within|a maximum of|as (?:much|many) as",
    "at least": "at least|no (?:less|fewer) than|not less than|a minimum of",
    "over": "(?:just |well )?(?:over|above)|(?:more|greater|longer|higher|older) than"
    "|in excess of|exceed(?:s|ing)?|upwards of",
    "under": "(?:just |well )?(?:under|below)|(?:less|fewer|lower|shorter|smaller|younger) than",
    "nearly": "nearly|almost|close to|just short of",
    "about": "about|around|roughly|approximately|approx\\.|some|circa|an estimated|~",
}
_BOUND = re.compile(
    r"(?<!\w)(?:" + "|".join(f"({words})" for words in _BOUNDS.values()) + r") ?(?:the age of )?$", re.I
)

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_UNDER_100 = (
    rf"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ](?:{_ONES}))?"
    rf"|(?:thir|four|fif|six|seven|eigh|nine)teen|eleven|twelve|ten|zero|{_ONES})\b"
)
_WORDS = rf"(?i:{_UNDER_100}(?:(?: (?:hundred|thousand|million))+,? (?:and )?{_UNDER_100}(?: hundred| thousand)*)*)"
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,3}(?: \d{3})+(?![\d,])|\d{1,18})(?:\.\d{1,18})?|\.\d{1,18}"
_SCALE = "|".join(SCALES)
_FRACTION = rf"(?i:(?:(?:an?|{_ONES})[- ](?:third|quarter|fifth|sixth|eighth|tenth)s?|(?:a |one[- ])?half)\b)"
_TYPED_PART = r"[¼-¾⅐-⅞]|\d\d?[⁄∕][1-9]\d?|(?:1/2|[12]/3|[13]/4|[1357]/8|(?:[13579]|1[135])/16)(?![\d/])"
_AMOUNT = re.compile(
    rf"""(?<![\w.])(?<![A-Za-z]-(?=\d))
    (?P<sign>(?:(?<![^\s(])[-−]|(?<![^\s(])(?<!\d\ )–)(?=[\d{units.CURRENCIES}])|minus\ (?=\d))?
    (?P<currency>(?:[A-Z]{{1,3}}(?=\$))?[{units.CURRENCIES}]\ ?|(?:USD|EUR|GBP)\ ?)?
    (?P<number>
        (?P<fraction>(?-x:{_FRACTION}))(?P<of>(?:\ of)?\ an?(?=\ ))?
      | (?:(?P<whole>\d{{1,3}})(?:[ -]|(?=[¼-¾⅐-⅞]))|(?<!/))(?P<part>{_TYPED_PART})
        (?(whole)|(?=[ -](?:{units.PATTERN})(?!\w)))
      | (?P<digits>(?-x:{_DIGITS}))
      | (?P<words>(?-x:{_WORDS}))(?P<half>\ and\ a\ half)?
      | (?P<article>\b[Aa]n?(?=\ ))
    )
    (?P<scale>(?:[ -](?i:{_SCALE})\b)+|(?(currency)\ ?(?i:k|mn?|bn?|tn)|(?:k|bn))\b)?
    (?:(?:[ -](?:(?P<days>calendar|working|business)[ -]|(?:full|whole|more)\ )?)?
       (?P<unit>{units.PATTERN})(?P<more>\ and\ a\ half)?)?
    (?![\w]|\.\d)""",
    re.VERBOSE,
)
_VERSION = re.compile(r"(?<![\w.])v?\d+\.\d+(?:\.\d+)+\b")
_TIME = re.compile(r"(?<![\w.:])(\d\d?)(?:(?:[:.](\d\d))? ?([ap])(?:m\b|\.m\.)|:(\d\d)\b)", re.I)
_ERA = re.compile(r"\bA\.?D\.? (\d{1,4})\b|(?<![\w.,])(\d{1,4}) (?:(B\.?C)(?:\.?E)?|A\.?D|C\.?E)\b")
_SAME_QUALIFIER = {"business": "working", "CA": "C", "AU": "A"}
_RATIO = re.compile(
    r"\b(?:(?P<word>twice|half)(?= as | the | that | what )"
    r"|(?P<verb>doubl|tripl|trebl|quadrupl|halv)(?:ed|ing|es|e(?= the | that | what | its )))\b",
    re.I,
)
_TIMES = re.compile(r" times(?= (?:as|the|that|more|\w+er)\b)|-?fold\b|[x×](?!\w)")
_SHARE = re.compile(
    r"\b(?:(?P<all>(?:almost|nearly|virtually|practically) (?:all|every(?:one|body)?|the (?:entire|whole))"
    r"|the (?:vast|overwhelming) majority)|(?<!the )(?<!at )most(?= of | [a-z]+s\b)|(?:the|a) majority)\b",
    re.I,
)
_PERIOD = re.compile(
    rf"\b(?:({'|'.join(_PERIODS)})|(?:once an?|once every|each|every) ({'|'.join(_DAYS)}))\b"
)
_FEW = rf"[1-9]\d?|{_ONES}|ten|twelve"
_RECURRENCE = re.compile(
    rf"\b(?:(?:twice|(?P<times>{_FEW}) times) (?:an?|per) |(?:once )?every (?P<apart>{_FEW}) )"
    rf"(?P<period>{'|'.join(_DAYS)})s?\b"
)
_PER = re.compile(rf"(?: (?:an?|per|each|every) |/)({'|'.join(_DAYS)})\b| ({'|'.join(_PERIODS)})\b")
_SPAN_OF_TIME = re.compile(
    r"\b(?:for|within|after|than|about|over|under|to|last(?:s|ed)?|takes?|took|of|is) $"
)
_YEAR_CUE = re.compile(r"\b(?:in|since|until|by|during|year|before|after) $", re.I)
_WORD_BEFORE = re.compile(r"([A-Za-z][\w-]*)\.? $")
_WORD_AFTER = re.compile(r"[ -]([A-Za-z]+)")
_VERB_AFTER = re.compile(r" (?:is|was|has|had|does|can|will)\b")
_LABELLED = (
    "version",
    "firmware",
    "release",
    "article",
    "section",
    "chapter",
    "rule",
    "clause",
    "no",
    "figure",
)


@lru_cache(maxsize=4096)
def find_figures(text: str) -> tuple[Figure, ...]:
    """Every figure in the text, in order and without overlaps."""
    taken = bytearray(len(text))
    found = []
    for figure in _candidates(text):
        if not any(taken[figure.start : figure.end]):
            taken[figure.start : figure.end] = b"\1" * (figure.end - figure.start)
            found.append(figure)
    found.sort(key=lambda figure: figure.start)
    return tuple(_with_bound(figure, text) for figure in _join_neighbours(found, text))


def without_figures(text: str) -> str:
    for figure in reversed(find_figures(text)):
        text = text[: figure.opening] + text[figure.end :]
    return text


def _candidates(text: str) -> Iterator[Figure]:
    """Readings of the text's stretches, the more specific first."""
    for start, end, date in find_dates(text):
        yield Figure(start, end, text[start:end], "date", date=date)
    for match in _VERSION.finditer(text):
        yield Figure(*match.span(), match[0], "label", noun="version")
    for match in _ERA.finditer(text):
        year, era = int(match[1] or match[2]), "BC" if match[3] else "AD"
        yield Figure(*match.span(), match[0], "date", date=Date(year), qualifier=era)
    for match in _TIME.finditer(text):
        hour = int(match[1]) % 12 + 12 * (match[3].lower() == "p") if match[3] else int(match[1])
        clock = "24 hours" if match[3] or hour > 12 or match[1][0] == "0" else ""
        yield Figure(
            *match.span(), match[0], "time", 60 * hour + int(match[2] or match[4] or 0), qualifier=clock
        )
    for match in _RATIO.finditer(text):
        yield Figure(*match.span(), match[0], "ratio", _MULTIPLES[(match["word"] or match["verb"]).lower()])
    for match in _SHARE.finditer(text):
        yield Figure(*match.span(), match[0], "share", 85.0 if match["all"] else 50.0, upper=100.0)
    for match in re.finditer(r"(?<![\w.])(\d{1,6}(?:\.\d{1,6})?)[x×](?!\w)", text):
        yield Figure(*match.span(), match[0], "ratio", float(match[1]), number=match[1])
    for match in re.finditer(r"(?<![\w.])(\d{1,3})(?:st|nd|rd|th)\b", text):
        yield Figure(*match.span(), match[0], "count", float(match[1]), step=1.0, number=match[1])
    for match in _RECURRENCE.finditer(text):
        number = match["times"] or match["apart"] or "twice"
        count = 2 if number == "twice" else int(number) if number.isdigit() else text2num(number, "en")
        days = _DAYS[match["period"]] * (count if match["apart"] else 1 / count)
        yield Figure(*match.span(), match[0], "period", days, number=number)
    for match in _PERIOD.finditer(text):
        yield Figure(*match.span(), match[0], "period", _DAYS[_PERIODS.get(match[1], match[2])])
    for match in _AMOUNT.finditer(text):
        if figure := _amount(match, text):
            yield figure


def _amount(match: re.Match[str], text: str) -> Figure | None:
    before = text[max(0, match.start() - 30) : match.start()]
    unit = units.lookup(match["unit"]) if match["unit"] else None
    if currency := (match["currency"] or "").strip():
        unit = units.lookup(currency) or units.Unit(currency[-1], "")
    if match["unit"] == "s" and re.fullmatch(r"\d{3}0s|\d0s", match[0]):
        return Figure(*match.span(), match[0], "label", noun="decade")
    is_time = unit and unit.kind == "duration" and (_SPAN_OF_TIME.search(before) or unit.name == "fortnight")
    if match["article"] and not (match["scale"] or is_time):
        return None
    if (read := _number(match)) is None:
        return None
    scale = 1.0
    for word in re.findall("[a-z]+", (match["scale"] or "").lower()):
        scale *= (SCALES | _SHORT_SCALES)[word]
    value = (read[0] + 0.5 * bool(match["more"])) * scale * (-1 if match["sign"] else 1)
    figure = Figure(
        *match.span(), match[0], "count", value, step=read[1] * scale, number=match["number"], scale=scale
    )
    if unit:
        per = _PER.match(text, match.end())
        days = _DAYS[_PERIODS.get(per[2], per[1])] if per else 0.0
        whose = "US" if "USD" in match[0] else currency[:-1] * currency.endswith("$") or match["days"] or ""
        return replace(
            figure, kind=unit.kind, unit=unit.name, per=days, qualifier=_SAME_QUALIFIER.get(whose, whose)
        )
    return _bare_number(figure, match, before, text)


def _number(match: re.Match[str]) -> tuple[float, float] | None:
    """The value before scaling, and the worth of its last digit."""
    if digits := match["digits"]:
        return float(re.sub("[, ]", "", digits)), 10.0 ** -len(digits.partition(".")[2])
    if typed := match["part"]:
        over, under = map(int, re.split("[/⁄∕]", unicodedata.normalize("NFKC", typed)))
        return int(match["whole"] or 0) + over / under, 0.1 if under == 2 else 0.01
    if fraction := match["fraction"]:
        *count, part = re.split("[- ]", fraction.lower())
        parts = _PARTS[part.removesuffix("s")]
        return (text2num(count[0], "en") if count and count[0] not in ("a", "an") else 1) / parts, 0.02
    try:
        whole = text2num(match["words"].lower().replace(",", ""), "en") if match["words"] else 1
    except ValueError:
        return None
    return (whole + 0.5, 0.1) if match["half"] else (float(whole), 1.0)


def _bare_number(figure: Figure, match: re.Match[str], before: str, text: str) -> Figure | None:
    """A number without a unit is a share, a multiple, a year, a label or a count."""
    after = _WORD_AFTER.match(text, figure.end)
    noun = after[1] if after and after[1].lower() not in FUNCTION_WORDS else ""
    if match["fraction"] and not match["scale"]:
        if not re.search(r"\b(?:by|than|about|nearly|almost|over|under) $", before) and not (
            after and after[1] in ("of", "the")
        ):
            return None
        if re.search(r"\b(?:first|second|last|other|each|the) $", before):
            return None
        end = figure.start + len(match["fraction"])
        return Figure(figure.start, end, match["fraction"], "percent", figure.value * 100, step=5.0)
    if times := _TIMES.match(text, figure.end):
        return replace(figure, kind="ratio", end=times.end(), text=text[figure.start : times.end()])
    if re.fullmatch(r"1\d{3}|20\d\d", figure.text):
        if (
            _YEAR_CUE.search(before)
            or not (noun.islower() and is_plural(noun))
            or before.lower().endswith("the ")
        ):
            return replace(figure, kind="date", date=Date(int(figure.value)))
    if figure.text.lower() == "one":
        counts = noun or re.match(rf" in (?:\d|{_UNDER_100})", text[figure.end :])
        if not counts or re.search(r"\b(?:no|the|this|that|any|which) $", before, re.I):
            return None
    if re.fullmatch(r"\(\d\d?\)", text[max(0, figure.start - 1) : figure.end + 1]):
        return None
    if (
        (word := _WORD_BEFORE.search(before))
        and match["digits"]
        and not match["scale"]
        and "," not in figure.text
    ):
        opens = (
            word.start() == 0
            and is_common(word[1])
            and "." not in figure.text
            and not _VERB_AFTER.match(text, figure.end)
        )
        is_name = word[1][0].isupper() and not opens and "." not in word[0]
        is_name = is_name and word[1].lower() not in FUNCTION_WORDS and not noun.endswith("s")
        if is_name or word[1].lower() in _LABELLED:
            return replace(figure, kind="label", noun=word[1].lower())
    return replace(figure, noun=stem(noun.lower()))


def _join_neighbours(figures: list[Figure], text: str) -> Iterator[Figure]:
    """Reads "5 to 10 kg" as one range, "one in five" as a share and "2 hours 30 minutes" as one duration."""
    index = 0
    while index < len(figures):
        figure = figures[index]
        joined = _joined(figure, figures[index + 1], text) if index + 1 < len(figures) else None
        yield joined or figure
        index += 2 if joined else 1


def _joined(first: Figure, second: Figure, text: str) -> Figure | None:
    if {first.kind, second.kind} & {*NAMING, "ratio", "share", "period"}:
        return None
    gap, before = text[first.end : second.start], text[max(0, first.start - 9) : first.start].lower()
    whole = replace(second, start=first.start, text=text[first.start : second.end], number="")
    if first.kind == second.kind == "count" and gap in (" in ", " out of every ", " in every "):
        if 0 < first.value < second.value <= 100:
            return replace(whole, kind="percent", value=100 * first.value / second.value, step=5.0, noun="")
    elif (
        first.kind == second.kind == "duration" and gap in (" ", " and ") and not before.endswith("between ")
    ):
        if units.convert(1, first.unit, second.unit) > second.value:
            return replace(whole, value=second.value + units.convert(first.value, first.unit, second.unit))
    is_range = gap.strip() in ("-", "–") or (gap == " to " and not before.endswith(("from ", "by ")))
    is_range = is_range or (gap == " and " and before.endswith("between "))
    if is_range and first.kind in ("count", second.kind) and first.unit in ("", second.unit):
        low = first.value * (
            second.scale if first.scale == 1 and first.value * second.scale < second.value else 1
        )
        if low < second.value:
            return replace(whole, value=low, upper=second.value)
    return None


def _with_bound(figure: Figure, text: str) -> Figure:
    window = max(0, figure.start - 32)
    if figure.kind not in ("label", "time", "share", "period") and (
        match := _BOUND.search(text[window : figure.start])
    ):
        bound = list(_BOUNDS)[(match.lastindex or 1) - 1]
        if figure.kind != "date" or bound == "about":
            return replace(figure, bound=bound, opening=window + match.start())
    if trailing := re.match(
        r"(?: \w+)? or (?:(more|over|older|above|longer)|less|fewer|under)\b", text[figure.end :]
    ):
        return replace(figure, bound="at least" if trailing[1] else "at most", opening=figure.start)
    return replace(figure, opening=figure.start)
