"""Plants one error in a true sentence, in words that its evidence gives."""

import re
from collections.abc import Callable, Iterator
from random import Random

from factcrew.checks.names import find_names
from factcrew.quantities.figures import find_figures

Edit = tuple[int, int, str]

_OPPOSITES = dict(
    pair.split(":")
    for pair in (  # noqa: SIM905
        "increased:decreased increase:decrease increases:decreases higher:lower more:less rose:fell before:after "
        "larger:smaller largest:smallest highest:lowest first:last won:lost north:south east:west above:below "
        "earlier:later longer:shorter positive:negative improved:worsened oldest:youngest maximum:minimum "
        "accepted:rejected bought:sold stronger:weaker faster:slower always:never opened:closed"
    ).split()
)
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_MONTHS = "January February March April June July August September October November December".split()  # noqa: SIM905


def planted(sentence: str, evidence: str, random: Random) -> Edit | None:
    """Kinds that few sentences allow are tried first, so that they are not crowded out."""
    rare, common = [_scale, _roles, _condition, _direction], [_figure, _date, _name, _name, _negation]
    kinds: list[Callable[[str, str, Random], Iterator[Edit]]] = []
    for group in (rare, common):
        kinds += random.sample(group, len(group))
    return next(
        (random.choice(edits) for kind in kinds if (edits := list(kind(sentence, evidence, random)))), None
    )


def _figure(sentence: str, evidence: str, random: Random) -> Iterator[Edit]:
    for figure in find_figures(sentence):
        if (
            figure.kind != "date"
            and figure.number[:1].isdigit()
            and not figure.bound
            and figure.text in evidence
        ):
            rivals = [
                one.text
                for one in find_figures(evidence)
                if one.kind == figure.kind and one.text not in sentence
            ]
            slip = re.sub(
                r"\d",
                lambda digit: str((int(digit[0]) + random.randrange(1, 8)) % 9 + 1),
                figure.text,
                count=1,
            )
            if (new := random.choice([slip, *rivals[:1]])) != figure.text:
                yield figure.start, figure.end, new


def _scale(sentence: str, evidence: str, random: Random) -> Iterator[Edit]:
    for match in re.finditer(r"[$£€]?\d[\d.,]* ([mb])illion", sentence):
        if match[0] in evidence:
            yield (
                *match.span(),
                match[0].replace(f"{match[1]}illion", "billion" if match[1] == "m" else "million"),
            )


def _date(sentence: str, evidence: str, random: Random) -> Iterator[Edit]:
    for figure in find_figures(sentence):
        if (
            figure.kind == "date"
            and figure.text in evidence
            and not re.search("before|after|since", sentence)
        ):
            new = re.sub("|".join(_MONTHS), random.choice(_MONTHS), figure.text)
            new = (
                re.sub(r"\d{4}", lambda year: str(int(year[0]) - random.randrange(1, 12)), new)
                if new == figure.text
                else new
            )
            if new != figure.text:
                yield figure.start, figure.end, new


def _names(sentence: str, evidence: str) -> list[str]:
    return [name for name in find_names(sentence) if name in evidence and sentence.count(name) == 1]


def _name(sentence: str, evidence: str, random: Random) -> Iterator[Edit]:
    """Only a name that follows "by", "in" or the like: another subject would be unstated, not wrong."""
    for name in _names(sentence, evidence):
        start = sentence.index(name)
        rivals = [
            one
            for one in find_names(evidence)
            if one.count(" ") == name.count(" ") and not set(one.split()) & set(re.findall(r"\w+", sentence))
        ]
        if rivals and re.search(r"\b(?:by|in|to|from|at|named|called) $", sentence[:start]):
            yield start, start + len(name), random.choice(rivals)


def _roles(sentence: str, evidence: str, random: Random) -> Iterator[Edit]:
    names = _names(sentence, evidence)
    for first, second in zip(names, names[1:], strict=False):  # noqa: RUF007
        start, end = sentence.index(first), sentence.index(second) + len(second)
        between = sentence[start + len(first) : end - len(second)]
        if re.fullmatch(
            r" (?:(?:has|have|had|was|were) )?(?:[a-z]+ed|beat|told|bought)(?: by| to)? ", between
        ):
            yield start, end, second + between + first


def _direction(sentence: str, evidence: str, random: Random) -> Iterator[Edit]:
    for word in re.finditer(rf"(?<![\w-])(?:{'|'.join(_OPPOSITES)})(?![\w-])", sentence):
        if word[0] in evidence and random.random() < 0.4:
            yield *word.span(), _OPPOSITES[word[0]]


def _negation(sentence: str, evidence: str, random: Random) -> Iterator[Edit]:
    verb = re.search(
        r"\b(is|are|was|were|will|has|have|had|must|should)( not)?\b(?= [a-z]+(?:ed|en|\b))", sentence
    )
    if verb and verb[0] in evidence and (verb[2] or random.random() < 0.5):
        yield *verb.span(), verb[1] + " not" * (not verb[2])


def _condition(sentence: str, evidence: str, random: Random) -> Iterator[Edit]:
    for match in re.finditer(r"\b(?:only if|only when|unless|provided that|as long as)\b", sentence):
        if match[0] in evidence:
            yield *match.span(), "even if" if match[0] == "unless" else "whether or not"
