"""Which company, product, release or period a passage is filed under, and whether that is the draft's.

Only what is exact counts: a name, a version or a period that stands in a source's title or headings, and in the draft's.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from factcrew.handoffs import Passage
from factcrew.language.words import SECTION_NUMBER, is_common, pieces

_VERSION = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)+)(?![\w%]|\.\d)")
_PERIOD = re.compile(
    r"(?<![^\W_])(?:(?P<quarter>[QH][1-4])|(?:FY ?)?(?P<year>(?:19|20)\d\d)(?!-\d\d))(?![^\W_])", re.I
)
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][^\W_]+")
_LOWER_CASE = re.compile(r"\b[a-z][^\W_]+")


def marks_in(text: str) -> set[str]:
    """Every mark that these words could stand for, each as "kind:value"."""
    return (
        versions_in(text)
        | _periods(text)
        | {f"{kind}:{word}" for word in pieces(text) for kind in ("name", "file")}
    )


def file_marks(passages: Sequence[Passage]) -> set[str]:
    """The names and periods in a file's title and name. A word is a name if the file itself treats it as one.

    A word in the file's name is another kind of mark, so that "changelog" is no rival to a product.
    """
    if not passages or passages[0].record:
        return set()
    source, title = passages[0].source, passages[0].title
    stem = "" if "://" in source else PurePath(source).stem
    text = " ".join(excerpt.text for passage in passages for excerpt in passage.excerpts)
    upper, lower = Counter(map(str.lower, _CAPITALISED.findall(text))), Counter(_LOWER_CASE.findall(text))
    capitalised = {word for word, count in upper.items() if count > 3 * lower[word]}
    in_title, in_stem = (
        {word for word in pieces(name) if word.isalpha() and len(word) > 2} for name in (title, stem)
    )
    names = ((in_title | in_stem) & capitalised) | {word for word in in_title if not is_common(word)}
    filed = {f"file:{word}" for word in in_stem if word in capitalised or not is_common(word)}
    return _periods(f"{title} {stem}") | filed | {f"name:{word}" for word in names}


def release_marks(passage: Passage) -> set[str]:
    """The version in its nearest heading that has one."""
    names = (*reversed(passage.headings), passage.title)
    return next(filter(None, map(versions_in, names)), set())


def is_elsewhere(own: Iterable[str], scope: set[str], said: set[str], text: str) -> bool:
    """Whether a passage is filed under a rival of the draft's scope, and mentions that scope nowhere.

    `own` are its marks, `scope` the marks of the draft's headings that pick out a part of the sources, and `said`
    those of the claim, which may speak of the rival itself.
    """
    own = set(own)
    for kind in {_kind(mark) for mark in scope}:
        wanted, has = ({mark for mark in marks if _kind(mark) == kind} for marks in (scope, own))
        if has and not has & (wanted | said) and not wanted & marks_in(text):
            return True
    return False


def _kind(mark: str) -> str:
    return mark.partition(":")[0]


def versions_in(text: str) -> set[str]:
    """1.53 and 1.53.0 are one release, and "3.1 Method" is none."""
    text = SECTION_NUMBER.sub("", text)
    return {
        "version:" + re.sub(r"(?<=\d\.\d)(\d*)(?:\.0)+$", r"\1", found) for found in _VERSION.findall(text)
    }


def _periods(text: str) -> set[str]:
    return {f"{match.lastgroup}:{match[match.lastgroup or 0].lower()}" for match in _PERIOD.finditer(text)}
