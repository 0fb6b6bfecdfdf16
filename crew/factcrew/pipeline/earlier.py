"""What the check of an earlier version settles of this one, so that only what has changed is paid for."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import NamedTuple

from factcrew.config.thresholds import NEIGHBOURS
from factcrew.documents import Block, Document
from factcrew.documents.alignment import same_items
from factcrew.documents.ranges import Ranges
from factcrew.extraction.chat import CONTEXT_BEFORE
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


class Recall:
    """Tells the chapters which sentences need no extraction, and gives the verdicts that stand."""

    def __init__(self, earlier: Earlier, chapters: list[Draft], embedder: Embedder) -> None:
        self._earlier, self._has_same_evidence = earlier, earlier.has_same_evidence()
        self._findings: defaultdict[tuple[int, str], list[Finding]] = defaultdict(list)
        olds, news = _lines(Draft.chapters(earlier.document, heed_markers=True)), _lines(chapters)
        pairs = same_items([one.key for one in olds], [one.key for one in news])
        made, paired, is_shaken = _by_line(olds, earlier.findings), set(pairs.values()), False
        for at, new in enumerate(news):
            if (was := pairs.get(at)) is None:
                is_shaken = False
                continue
            is_shaken = (is_shaken or _before(olds, was) != _before(news, at)) and _leans(new, embedder)
            if is_shaken or (own := made.get(was)) is None:
                continue
            # A chat model words a claim with names and dates from the sentences before it.
            borrowed = {term for one in own for term in terms(one.claim)} - _terms([new])
            gone = [olds[one] for one in range(max(0, was - NEIGHBOURS), was) if one not in paired]
            lost = _terms(gone) - _terms(news[max(0, at - NEIGHBOURS) : at]) if gone else set()
            if not borrowed or (not borrowed & lost and _context(olds, was) == _context(news, at)):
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


def _before(lines: list[_Line], at: int) -> str:
    return lines[at - 1].sentence.text if at else ""


def _context(lines: list[_Line], at: int) -> list[str]:
    """The sentences that an extractor is shown before this one. A corrected figure does not change their subject."""
    headings = lines[at].sentence.block.headings
    near = (one.sentence for one in lines[max(0, at - CONTEXT_BEFORE) : at])
    return [_wording(one.text) for one in near if one.block.headings == headings]


def _wording(text: str) -> str:
    return " ".join(term for term in terms(text) if term.isalpha())


def _leans(line: _Line, embedder: Embedder) -> bool:
    return line.sentence.block.kind in ("paragraph", "item") and leans_back(line.sentence.text, embedder)


def _terms(lines: list[_Line]) -> set[str]:
    """With those of their headings and their tables."""
    blocks = (one.sentence.block for one in lines)
    around = (
        (*one.headings, one.caption, one.note, one.section, *(cell.header for cell in one.cells))
        for one in blocks
    )
    return set(terms(" ".join(chain((one.sentence.text for one in lines), *around))))
