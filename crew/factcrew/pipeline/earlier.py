"""What the check of an earlier version settles of this one, so that only what has changed is paid for."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from factcrew.checks.names import find_names
from factcrew.config.thresholds import NEIGHBOURS
from factcrew.documents import Block, Document
from factcrew.documents.alignment import same_items
from factcrew.documents.ranges import Ranges
from factcrew.extraction.draft import Draft, Known, Sentence
from factcrew.handoffs import DraftClaim
from factcrew.inference import Embedder
from factcrew.inference.sentences import leans_back
from factcrew.language.words import terms
from factcrew.schema import Finding, Ruling, Span


class Earlier(NamedTuple):
    """A version that was checked to its end."""

    document: Document
    findings: Sequence[Finding]
    selected: Sequence[Finding]  # on words that an editor chose
    has_same_evidence: Callable[[], bool]  # asked once the run is set up; if not, only its claims stand


class _Line(NamedTuple):
    """A sentence, row or heading."""

    chapter: Draft
    sentence: Sentence
    span: Span
    key: Hashable  # all that it takes to read it, but for the sentences before


class _Trail(NamedTuple):
    """The sentences that lead up to one."""

    far: list[str]
    near: list[str]  # in its own block, or else the one sentence before


class Recall:
    """Tells the chapters which sentences need no extraction, and gives the verdicts that stand."""

    def __init__(self, earlier: Earlier, chapters: list[Draft], embedder: Embedder) -> None:
        self._earlier, self._has_same_evidence = earlier, earlier.has_same_evidence()
        self._findings: defaultdict[tuple[int, str], list[Finding]] = defaultdict(list)
        olds, news = _lines(Draft.chapters(earlier.document, heed_markers=True)), _lines(chapters)
        pairs = same_items([one.key for one in olds], [one.key for one in news])
        made, is_shaken = _by_line(olds, earlier.findings), False
        changed = {one.sentence.text for one in olds} ^ {one.sentence.text for one in news}
        for at, new in enumerate(news):
            if (was := pairs.get(at)) is None:
                is_shaken = False
                continue
            own, before, now = made.get(was), _trail(olds, was), _trail(news, at)
            # A chat model words a claim with terms from the sentences before it.
            borrowed = {term for one in own or () for term in terms(one.claim)} - _terms(new)
            is_shaken = (is_shaken or _follows_another(borrowed, before, now)) and _leans(new, embedder)
            if own is not None and not is_shaken and not _has_other_subject(borrowed, before, now, changed):
                self._remember(olds[was], new, own)

    def _remember(self, old: _Line, new: _Line, findings: list[Finding]) -> None:
        known = [self._moved(finding, old, new) for finding in findings]
        if not all(known):
            return
        if new.sentence.block.kind != "heading":
            new.chapter.known[new.sentence.index] = list(filter(None, known))
        selected = (self._moved(one, old, new) for one in self._earlier.selected if _is_in(one, old))
        for one in filter(None, (*known, *selected)):
            self._findings[new.span.start, one.finding.claim].append(one.finding)

    def _moved(self, finding: Finding, old: _Line, new: _Line) -> Known | None:
        assert finding.span
        shift = new.sentence.start - old.sentence.start
        if not (stretch := old.sentence.block.origin.within(finding.span.start, finding.span.end)):
            return None
        start, end = stretch[0] + shift, stretch[1] + shift
        span = new.chapter.document.span(new.sentence.block, start, end)
        if span.text.split() != finding.span.text.split():
            return None
        return Known(new.sentence.block.text[start:end], finding.model_copy(update={"span": span}))

    def finding(self, claim: DraftClaim) -> Finding | None:
        """None too where the rest of the draft or the code bears on it, as those may have changed."""
        stands_alone = not (claim.failure or claim.proofs or claim.rival or claim.probes or claim.denial)
        if not (self._has_same_evidence and stands_alone and claim.span and claim.sentence_span):
            return None
        for old in self._findings.get((claim.sentence_span.start, claim.claim), ()):
            cites_draft = any(one.source == self._earlier.document.name for one in old.evidence)
            is_here = old.span and old.span.start < claim.span.end and claim.span.start < old.span.end
            if is_here and not cites_draft and old.verdict != "unchecked":
                ruling = {name: getattr(old, name) for name in Ruling.model_fields}
                return Finding(**dict(claim.public()) | {"span": old.span}, **ruling)
        return None


def _lines(chapters: list[Draft]) -> list[_Line]:
    """The sentences in order, and then the headings."""
    headings = [(one, line) for one in chapters for line in one.headings_in(range(len(one.sentences)))]
    lines, lead_in, items = [], "", list[Block]()
    for chapter, sentence in [*((one, line) for one in chapters for line in one.sentences), *headings]:
        block, span = sentence.block, chapter.document.span(sentence.block, sentence.start, sentence.end)
        items = [*(one for one in items if one.depth < block.depth), block] if block.kind == "item" else []
        lead_in = sentence.text if block.kind == "paragraph" else lead_in
        # What introduces a list or a table, and the items above an item, say what it is about.
        about = lead_in if lead_in.endswith(":") else _wording(lead_in) * bool(block.cells)
        leads = (about, *(one.text for one in items[:-1])) if block.kind in ("item", "row") else ()
        table = block.caption, block.note, block.section, tuple(cell.header for cell in block.cells)
        cites = tuple(
            one for _, end, one in chapter.references.of(block) if sentence.start < end <= sentence.end
        )
        place = chapter.document.title, block.headings, table, leads
        lines.append(_Line(chapter, sentence, span, (sentence.text, tuple(span.text.split()), place, cites)))
    return lines


def _by_line(lines: list[_Line], findings: Sequence[Finding]) -> dict[int, list[Finding]]:
    """Without the lines whose findings stand elsewhere or are unchecked, since those may not be all their claims."""
    numbers = {line.sentence.claim_id(0): at for at, line in enumerate(lines)}
    made: dict[int, list[Finding]] = {at: [] for at in numbers.values()}
    unsure, placed = set[int](), Ranges((one.span.start, one.span.end, at) for at, one in enumerate(lines))
    for finding in findings:
        name = re.match(r"[ch]\d+", finding.id)
        at = numbers.get(name[0] if name else "", -1)
        if at in made and _is_in(finding, lines[at]):
            made[at].append(finding)
            unsure.update([at] * (finding.verdict == "unchecked"))
        else:
            unsure.update([at], placed.meeting(finding.span.start, finding.span.end) if finding.span else ())
    return {at: own for at, own in made.items() if at not in unsure}


def _is_in(finding: Finding, line: _Line) -> bool:
    return bool(finding.span and line.span.start <= finding.span.start < line.span.end)


def _trail(lines: list[_Line], at: int) -> _Trail:
    far = [one.sentence for one in lines[max(0, at - NEIGHBOURS) : at]]
    near = [one for one in far if one.block is lines[at].sentence.block] or far[-1:]
    return _Trail([one.text for one in far], [one.text for one in near])


def _follows_another(borrowed: set[str], old: _Trail, new: _Trail) -> bool:
    """Unless the sentence before is the same, or still has what the claims took from it."""
    taken = borrowed.intersection(terms(" ".join(old.near[-1:])))
    return old.near[-1:] != new.near[-1:] and not (taken and taken <= set(terms(" ".join(new.near[-1:]))))


def _has_other_subject(borrowed: set[str], old: _Trail, new: _Trail, changed: set[str]) -> bool:
    """`changed` are the sentences that only one of the versions has."""
    if not borrowed or old == new:
        return False
    gone, come = ([one for one in trail.far if one in changed] for trail in (old, new))
    lost = borrowed.intersection(terms(" ".join(gone))).difference(terms(" ".join(new.far)))
    if lost.intersection(terms(" ".join(old.near[-1:]))) or any(term[0].isdigit() for term in lost):
        return True
    if lost & _names(gone) and _names(come) - _names(old.far):
        return True  # One name has taken the place of another.
    own = borrowed & _names(old.far)
    return any(_named_since(name, new.near) - _named_since(name, old.near) - borrowed for name in own)


def _named_since(name: str, sentences: list[str]) -> set[str]:
    """After the last that has this name."""
    return _names(list(takewhile(lambda one: name not in terms(one), reversed(sentences))))


def _names(sentences: list[str]) -> set[str]:
    return {term for sentence in sentences for term in _names_in(sentence)}


@lru_cache(maxsize=4 * NEIGHBOURS)
def _names_in(sentence: str) -> list[str]:
    return terms(" ".join(find_names(sentence)))


def _wording(text: str) -> str:
    return " ".join(term for term in terms(text) if term.isalpha())


def _leans(line: _Line, embedder: Embedder) -> bool:
    return line.sentence.block.kind in ("paragraph", "item") and leans_back(line.sentence.text, embedder)


def _terms(line: _Line) -> set[str]:
    """With those of its headings and its table."""
    block = line.sentence.block
    around = *block.headings, block.caption, block.note, block.section, *(cell.header for cell in block.cells)
    return set(terms(" ".join((line.sentence.text, *around))))
