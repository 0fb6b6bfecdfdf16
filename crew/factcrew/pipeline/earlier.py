"""What the check of an earlier version settles of this one, so that only what has changed is paid for."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from factcrew.config.thresholds import NEIGHBOURS
from factcrew.documents import Document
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
    has_same_evidence: bool  # if not, its claims stand but its verdicts do not


class _Line(NamedTuple):
    """A sentence, row or heading."""

    chapter: Draft
    sentence: Sentence
    span: Span
    key: object  # all that it takes to read it, but for the sentences before


class Recall:
    """Tells the chapters which sentences need no extraction, and gives the verdicts that stand."""

    def __init__(self, earlier: Earlier, chapters: list[Draft], embedder: Embedder) -> None:
        self._earlier = earlier
        self._findings: defaultdict[tuple[int, str], list[Finding]] = defaultdict(list)
        olds, news = _lines(Draft.chapters(earlier.document, heed_markers=True)), _lines(chapters)
        pairs, made = _pairs(olds, news), _by_line(olds, earlier.findings)
        is_shaken, paired = False, set(pairs.values())
        for at, new in enumerate(news):
            if (was := pairs.get(at)) is None:
                is_shaken = False
                continue
            is_shaken = (is_shaken or _before(olds, was) != _before(news, at)) and _leans(new, embedder)
            lost = _terms([olds[one] for one in range(max(0, was - NEIGHBOURS), was) if one not in paired])
            lost -= _terms(news[max(0, at - NEIGHBOURS) : at + 1]) if lost else lost
            own = made.get(was)
            # A chat model words a claim with names from the sentences before it.
            if own is not None and not is_shaken and not any(lost & set(terms(one.claim)) for one in own):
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
        if not (self._earlier.has_same_evidence and stands_alone and claim.span and claim.sentence_span):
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
    lines, lead_in = [], ""
    for chapter, sentence in [*((one, line) for one in chapters for line in one.sentences), *headings]:
        block, span = sentence.block, chapter.document.span(sentence.block, sentence.start, sentence.end)
        table = block.caption, block.note, block.section, tuple(cell.header for cell in block.cells)
        cites = tuple(
            one for _, end, one in chapter.references.of(block) if sentence.start < end <= sentence.end
        )
        place = chapter.document.title, block.headings, table, lead_in * (block.kind == "item")
        lines.append(_Line(chapter, sentence, span, (sentence.text, tuple(span.text.split()), place, cites)))
        lead_in = lead_in if block.kind == "item" else sentence.text * sentence.text.endswith(":")
    return lines


def _pairs(olds: list[_Line], news: list[_Line]) -> dict[int, int]:
    """For each new line that is unchanged, the old one."""
    waiting: defaultdict[object, deque[int]] = defaultdict(deque)
    for at, old in enumerate(olds):
        waiting[old.key].append(at)
    return {at: waiting[new.key].popleft() for at, new in enumerate(news) if waiting[new.key]}


def _by_line(lines: list[_Line], findings: Sequence[Finding]) -> dict[int, list[Finding]]:
    """Without the lines whose findings stand elsewhere or are unchecked, since those may not be all their claims."""
    numbers = {line.sentence.claim_id(0): at for at, line in enumerate(lines)}
    made: dict[int, list[Finding]] = {at: [] for at in numbers.values()}
    unsure: set[int] = set()
    for finding in findings:
        name = re.match(r"[ch]\d+", finding.id)
        at = numbers.get(name[0] if name else "", -1)
        if at in made and _is_in(finding, lines[at]):
            made[at].append(finding)
            unsure.update([at] * (finding.verdict == "unchecked"))
        else:
            unsure.update([at], (other for other, line in enumerate(lines) if _is_in(finding, line)))
    return {at: own for at, own in made.items() if at not in unsure}


def _is_in(finding: Finding, line: _Line) -> bool:
    return bool(finding.span and line.span.start <= finding.span.start < line.span.end)


def _before(lines: list[_Line], at: int) -> str:
    return lines[at - 1].sentence.text if at else ""


def _leans(line: _Line, embedder: Embedder) -> bool:
    return line.sentence.block.kind in ("paragraph", "item") and leans_back(line.sentence.text, embedder)


def _terms(lines: list[_Line]) -> set[str]:
    return {
        term for one in lines for term in terms(" ".join([*one.sentence.block.headings, one.sentence.text]))
    }
