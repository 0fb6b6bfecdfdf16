"""Whether words in quotation marks stand in a source as quoted, and are that speaker's."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from breame.spelling import get_american_spelling
from text_to_num import alpha2digit

from factcrew.checks.case import Case, Place, said
from factcrew.config.thresholds import ALTERED, SAME_NAME, SHORTEST_QUOTATION, SILENT
from factcrew.documents import split_sentences
from factcrew.handoffs import DraftClaim, Passage, Proof
from factcrew.language.speech import PRONOUN, narration, quotations, speaker, subject, turn
from factcrew.language.words import WORD, coverage, pieces, terms
from factcrew.llm.exhibits import exhibits

# What an author leaves out or puts in. A word that a bracket changes in part, as in "[T]he", counts as put in.
_GAP = re.compile(r"\w*\[\w{1,3}\]\w*|\[[^\[\]]*\]|…|\. ?\. ?\.")
_ENDS = " ,.;:"


def checkable(text: str) -> list[tuple[int, int]]:
    """The quotations that are long enough to be somebody's words, and not a term."""
    return [at for at in quotations(text) if len(WORD.findall(text[slice(*at)])) >= SHORTEST_QUOTATION]


def quoted_in(claim: DraftClaim) -> list[str]:
    text = claim.sentence or claim.claim
    start, end = claim.stretch or (0, len(text))
    return [text[first:last] for first, last in checkable(text) if first < end and start < last]


def check(case: Case) -> Proof | None:
    if not (words := quoted_in(case.claim)):
        return None
    parts = exhibits([*case.dossier.exact, *case.passages])
    who = speaker(case.claim.sentence or case.claim.claim).replace(PRONOUN, "")
    found = [list(_occurrences(quotation, parts)) for quotation in words]
    for quotation, occurrences in zip(words, found, strict=True):
        if not occurrences:
            return _altered(case, quotation, parts, who)
        if all(wrong := [_misattributed(places[0], parts, who) for places in occurrences]):
            return wrong[0]
    places = [place for occurrences in found for place in occurrences[0]]
    if case.ruling.verdict != "supported" and _is_all_it_says(case.claim, words, places[0], who):
        evidence = [passage.cite(at, "supports") for passage, at in places]
        return Proof(verdict="supported", reasoning="The source has these very words.", evidence=evidence)
    return None


def _plain(text: str) -> list[str]:
    """Its words, without what a house style may change."""
    text = re.sub(r"\bper ?cent\b", "%", alpha2digit(text, "en", threshold=0).replace("&", " and "))
    return [get_american_spelling(word) for word in pieces(text)]


def _occurrences(quotation: str, parts: list[Passage]) -> Iterator[list[Place]]:
    """The excerpts that hold it, in order. The source may break off to say who is speaking."""
    runs = filter(None, ("".join(_plain(run)) for run in _GAP.split(quotation)))
    patterns = [re.compile(rf"(?<!\S){' ?'.join(map(re.escape, run))}(?!\S)") for run in runs]
    for passage in parts:
        whole = [one.text for one in passage.excerpts]
        spoken = [" ".join(text[slice(*at)] for at in quotations(text)) for text in whole]
        unedited = [re.sub(r"\[[^\[\]]*\]", " ", text) for text in whole]
        for texts in (whole, *(one for one in (spoken, unedited) if one != whole)):
            lines = [" ".join([*_plain(text), ""]) for text in texts]
            text, ends, position = "".join(lines), list(accumulate(map(len, lines))), 0
            while stretches := _in_order(patterns, text, position):
                position = stretches[-1][1]
                yield [
                    (passage, at)
                    for at, end in enumerate(ends)
                    if any(first < end and end - len(lines[at]) < last for first, last in stretches)
                    and lines[at]
                ]


def _in_order(patterns: list[re.Pattern[str]], text: str, position: int) -> list[tuple[int, int]]:
    stretches = []
    for pattern in patterns:
        if not (match := pattern.search(text, position)):
            return []
        stretches.append(match.span())
        position = match.end()
    return stretches


def _speaker_at(place: Place) -> tuple[str, list[Place]]:
    """The name that the source gives the words to, and the sentences of their paragraph back to it."""
    passage, index = place
    for at in range(index, -1, -1):
        excerpt = passage.excerpts[at]
        is_spoken = bool(quotations(said(place)) or turn(excerpt.text))
        name = speaker(excerpt.text) or subject(excerpt.text) * (
            is_spoken and (at < index or bool(turn(excerpt.text)))
        )
        if name not in ("", PRONOUN):
            # A pronoun may mean anybody whom its paragraph has named.
            while (
                at < index
                and at
                and not (passage.excerpts[at].opens_block or turn(passage.excerpts[at].text))
            ):
                at -= 1
            return name, [(passage, one) for one in range(at, index + 1)]
        # Other words around a quotation, as in "the mayor said", may mean anybody.
        is_described = not name and quotations(excerpt.text) and terms(narration(excerpt.text))
        if is_described or excerpt.opens_block or not at or passage.excerpts[at - 1].at != excerpt.at - 1:
            break
    return "", []


def _told(places: list[Place]) -> str:
    """What the source itself says in these sentences. A turn in a transcript is all speech but for its label."""
    label = said(places[0])[: turn(said(places[0]))] if places else ""
    return label or " ".join(narration(said(one)) for one in places)


def _names(who: str, text: str) -> bool:
    """By any of its words, or by one that is a letter or so off, which is a matter of spelling."""
    words = [word for word in pieces(text) if len(word) > 2]
    return any(SequenceMatcher(None, own, word).ratio() > SAME_NAME for own in pieces(who) for word in words)


def _misattributed(place: Place, parts: list[Passage], who: str) -> Proof | None:
    real, places = _speaker_at(place)
    if not who or not real or _names(who, f"{place[0].context} {_told(places)}"):
        return None
    lines = [excerpt.text for passage in parts for excerpt in passage.excerpts]
    speaks = any(_names(who, speaker(line) or subject(line) * bool(turn(line))) for line in lines)
    # One word may be a role or a call sign, and somebody may speak for a firm that is named beside them elsewhere.
    is_linked = any(_names(who, line) and _names(real, line) for line in map(narration, lines))
    if not speaks and (is_linked or " " not in real):
        return None
    real = real.title() if real.isupper() else real
    return Proof(
        verdict="contradicted",
        reasoning=f"The source gives these words to {real}, not {who}.",
        evidence=[
            passage.cite(at, "contradicts")
            for passage, at in places
            if at == place[1] or _names(real, said((passage, at)))
        ],
        old=who,
        new=real,
        caveat="the words around the name may have to change with it",
    )


def _is_all_it_says(claim: DraftClaim, words: list[str], place: Place, who: str) -> bool:
    """Whether the claim is the whole quotation and its speaker, and nothing that a judge has to read."""
    real, places = _speaker_at(place)
    around = " ".join([place[0].context, *map(said, places or [place])])
    rest = set(terms(narration(claim.own_text))) - set(terms(around))
    is_whole = not any(_GAP.search(one) for one in words)
    return is_whole and (
        len(rest) <= 1 and _names(who, real) if who else not terms(narration(claim.own_text))
    )


def _altered(case: Case, quotation: str, parts: list[Passage], who: str) -> Proof | None:
    # The source may divide the same words into one sentence more.
    most = len(split_sentences(quotation))
    most += most > 1
    runs = (
        [(passage, index) for index in range(at, min(at + most, len(passage.excerpts)))]
        for passage in parts
        for at, one in enumerate(passage.excerpts)
        if not one.cells
    )
    originals = [(*one, run) for run in runs for one in _originals(case, quotation, run, who)]
    for _, wording, run in sorted(originals, key=lambda one: -one[0]):
        run = [
            place
            for place in run
            if max(coverage(said(place), wording), coverage(wording, said(place))) > SILENT
        ] or run[:1]
        real, places = _speaker_at(run[0])
        if "[" in wording:
            return None  # The source's editor has been at these words too.
        if not (who and real) or _names(who, _told(places)):
            return Proof(
                verdict="contradicted",
                reasoning=f"The quotation is altered. The source's words are: “{wording}”.",
                evidence=[passage.cite(at, "contradicts") for passage, at in run],
                old=quotation.strip(_ENDS),
                new=wording,
                caveat="transcripts and editions differ, and the sentence has to fit the new words",
            )
    if case.ruling.verdict != "supported":
        return None
    return Proof(
        verdict="unverifiable",
        reasoning=f"The sources bear out the sense, but none has the quoted words “{quotation.strip(_ENDS)}”.",
        evidence=[passage.cite(at, "context") for passage, at in case.quoted],
    )


def _originals(case: Case, quotation: str, run: list[Place], who: str) -> Iterator[tuple[float, str]]:
    """What it may have been made from: nearly its words, or spoken words that the judge took to say the same."""
    text, is_quoted = " ".join(map(said, run)), bool(set(map(said, run)) & set(map(said, case.quoted)))
    spoken = [text[slice(*at)] for at in checkable(text)] + [text[turn(text) :]] * bool(turn(text))
    for stretch in (*spoken, text):
        if stretch in spoken and " ".join(pieces(stretch)) in " ".join(pieces(quotation)):
            return  # The source quotes only a part of it.
        share, wording = _nearest(quotation, stretch)
        is_taken_for_it = is_quoted and who and stretch in spoken and case.ruling.verdict != "unverifiable"
        if share >= ALTERED[not is_quoted] and len(wording.split()) > SHORTEST_QUOTATION + (not is_quoted):
            yield share, wording
        elif is_taken_for_it and len(quotation) / 2 < len(stretch) < 2 * len(quotation):
            yield share, stretch.strip(_ENDS)


def _nearest(quotation: str, text: str) -> tuple[float, str]:
    """How much of it the likest stretch of the text shares, and that stretch."""
    wanted = [word.lower() for word in WORD.findall(_GAP.sub(" ", quotation))]
    words = list(WORD.finditer(text))
    matcher = SequenceMatcher(None, wanted, [word[0].lower() for word in words], autojunk=False)
    runs = matcher.get_matching_blocks()[:-1]
    shared = [word for run in runs for word in wanted[run.a : run.a + run.size]]
    if len(shared) < SHORTEST_QUOTATION or len(terms(" ".join(shared))) < 2:
        return 0.0, ""
    before, after = runs[0].a, len(wanted) - runs[-1].a - runs[-1].size
    first, last = max(0, runs[0].b - before), min(len(words), runs[-1].b + runs[-1].size + after)
    size = len(wanted) if _GAP.search(quotation) else (len(wanted) + last - first) / 2
    return len(shared) / size, text[words[first].start() : words[last - 1].end()]
