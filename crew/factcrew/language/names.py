"""Finds proper names by their capitals, and tells a name from its look-alikes."""

import re
from dataclasses import dataclass
from functools import lru_cache

from factcrew.language.figures import find_figures, without_figures
from factcrew.language.words import FUNCTION_WORDS, is_common, pieces, wordset

ORGANISATION_WORDS = wordset(
    "agency association authority bank board bureau capital co college commission committee company corp "
    "corporation council credit finance department electronics foundation group holdings inc industries institute insurance "
    "labs limited llc ltd ministry motors mutual networks office partners plc press society software systems "
    "technologies trust union university works"
)
TITLES = wordset(
    "admiral bishop captain colonel countess count dame dr duchess duke earl emperor empress general governor "
    "judge king lady lord mayor mr mrs ms pope president prince princess professor queen saint senator sir"
)
_EDITIONS = wordset(
    "advanced air basic business classic deluxe elite enterprise essential extra flex go gold junior light lite "
    "max mini nano platinum plus premier premium prime pro se select silver sport standard ultra x xl"
)
_CALENDAR = wordset(
    "monday tuesday wednesday thursday friday saturday sunday january february march april may june july "
    "august september october november december"
)
_TOKEN = re.compile(r"`[^`]+`|[^\W_]+(?:(?:[-&.]|['’](?!s\b))[^\W_]+)*\+?")
_LINK = re.compile(r"(?:(?<=\b[A-Z])\.|(?<=\bDr)\.)? (?:(?:of|of the|de|van|von|der|du|da|la|&) )?")


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    text: str

    @property
    def parts(self) -> tuple[str, ...]:
        return parts_of(self.text)


def parts_of(name: str) -> tuple[str, ...]:
    """A name's words without titles and small words."""
    words = pieces(re.sub(r"(?<=\b[A-Z])\.(?=[A-Z]\b)", "", name).replace("+", " plus"))
    kept = [word for word in words if word not in TITLES and (len(word) == 1 or word not in FUNCTION_WORDS)]
    if len(kept) == 3 and len(kept[1]) == 1 and f" {kept[1].upper()}. " in name:
        del kept[1]  # A middle initial comes and goes.
    return tuple(kept or words)


@lru_cache(maxsize=4096)
def find_names(text: str) -> tuple[Name, ...]:
    """Runs of capitalised words, with their model numbers, and code in backticks."""
    figures = find_figures(text)
    labels = {figure.start for figure in figures if figure.kind == "label"}
    inside = {at for figure in figures if figure.kind != "label" for at in range(figure.start, figure.end)}
    runs: list[list[re.Match[str]]] = []
    for token in _TOKEN.finditer(text):
        word = token[0]
        link = _LINK.fullmatch(text, runs[-1][-1].end(), token.start()) if runs else None
        follows = bool(link and not (" of " in link[0] and runs[-1][-1][0].isupper()))
        is_capital = word[0].isupper() or (word[0].isalpha() and not word.islower() and word.isascii())
        is_small = word.lower() in FUNCTION_WORDS and not (word.isupper() and (follows or len(word) > 1))
        if token.start() in inside or word.lower() in _CALENDAR or is_small:
            continue
        if (
            follows
            and (is_capital or token.start() in labels or re.fullmatch(r"\d+[A-Z]+", word))
            and runs[-1][-1][0][0] != "`"
        ):
            runs[-1].append(token)
        elif is_capital or word[0] == "`":
            runs.append([token])
    names = []
    for run in runs:
        opens_sentence = not re.search(
            r"[\w,;)%] [\"“(]?$|\($", text[max(0, run[0].start() - 3) : run[0].start()]
        )
        if opens_sentence and is_common(run[0][0]) and not run[0][0].isupper():
            is_linked = len(run) > 1 and run[1].start() - run[0].end() > 1
            if len(run) == 1 or is_linked or run[0][0].endswith(("ing", "ly")):
                run = run[1:]
        if run:
            names.append(Name(run[0].start(), run[-1].end(), text[run[0].start() : run[-1].end()]))
    return tuple(names)


def _marks_edition(word: str) -> bool:
    return word in _EDITIONS or bool(re.search(r"\d", word) or re.fullmatch("[ivx]+|[a-z]", word))


def look_alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether two names are close but name different things: X and X Plus, K3 and K4, Tern Ford and Tern Bridge."""
    shared = [word for word in one if word in other]
    only_one, only_other = ([word for word in name if word not in shared] for name in (one, other))
    if not shared:
        return any(_same_series(a, b) for a in one for b in other)
    if only_one and only_other:
        if (
            only_one[0][0] == only_other[0][0]
            and 1 in (len(only_one[0]), len(only_other[0]))
            and one[-1] == other[-1]
        ):
            return False  # An initial stands for the first name.
        # "Osmund IV" against "King Osmund of Verrany" adds to a name; a different word in one place changes it.
        after = [name[name.index(shared[-1]) + 1 :] for name in (one, other)]
        before = [name[: name.index(shared[0])] for name in (one, other)]
        if (
            len(shared) == 1
            and any(0 < name.index(shared[0]) < len(name) - 1 for name in (one, other))
            and all(before)
        ):
            return False
        if (
            any(words and _marks_edition(words[0]) for words in after)
            or all(before)
            or not any(after + before)
        ):
            return True
        return all(after) and not any(before) and not any(words[-1] in ORGANISATION_WORDS for words in after)
    longer = one if only_one else other
    tail = longer[max(longer.index(word) for word in shared) + 1 :]
    if len(shared) == 1 and not _marks_edition(shared[0]) and tail and tail[0] not in _EDITIONS:
        return False  # A brand alone stands for its product.
    return bool(tail) and _marks_edition(tail[0])


def extends(longer: tuple[str, ...], name: tuple[str, ...]) -> bool:
    """Whether one is the other with words after it, which may make it another thing: Vault and Vault Archive."""
    has_tail = bool(name) and name[-1] in longer[:-1] and longer[-1] not in name
    return (
        has_tail and longer[-1] not in ORGANISATION_WORDS and (set(name) <= set(longer) or longer[0] in name)
    )


def without_names(text: str) -> str:
    for name in reversed(find_names(text)):
        text = text[: name.start] + re.sub("^['’]s", "", text[name.end :])
    return text


def bare(text: str) -> str:
    """What a text is about once its names and figures are taken out."""
    return " ".join(without_figures(without_names(text)).split())


def _same_series(one: str, other: str) -> bool:
    return one != other and re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other) and not one[0].isdigit()


def same_name(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether one is the other or a shorter form of it."""
    return (set(one) <= set(other) or set(other) <= set(one)) and not look_alike(one, other)
