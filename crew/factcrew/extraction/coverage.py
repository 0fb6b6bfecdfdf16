"""How much of a draft its findings cover, and why the rest was skipped."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from factcrew.extraction.draft import Draft
from factcrew.schema import Coverage, Finding, Skipped, Span

_NO_CLAIM = "no claim found: taken for opinion, advice, a question or a label"


def word_count(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def coverage(parts: Sequence[tuple[Draft, range]], findings: Sequence[Finding]) -> Coverage:
    """Of these sentences of each chapter. A sentence, row or heading is checked if it has a claim with a verdict."""
    spans = sorted((one.span.start, one.verdict == "unchecked") for one in findings if one.span)
    words, checked, skipped = 0, 0, []
    for span, text, reason in _units(parts):
        own = [
            failed for _, failed in spans[bisect_left(spans, (span.start,)) : bisect_left(spans, (span.end,))]
        ]
        size = word_count(text)
        words += size
        if not any(own) and (own or not reason):
            checked += size
        elif size:
            skipped.append(Skipped(span=span, reason="a claim in it is unchecked" if own else reason))
    return Coverage(
        words=words, checked_words=checked, skipped=sorted(skipped, key=lambda one: one.span.start)
    )


def _units(parts: Sequence[tuple[Draft, range]]) -> Iterator[tuple[Span, str, str]]:
    """Each with its words, and why it has no claim if it has none. No reason means that it is part of a neighbour's."""
    for draft, section in parts:
        document = draft.document
        for one in draft.sentences[section.start : section.stop]:
            reason = draft.set_aside.get(one.index, _NO_CLAIM)
            is_marked = one.index + 1 in draft.set_aside and not draft.set_aside[one.index + 1]
            yield document.span(one.block, one.start, one.end), one.text, reason * (not is_marked)
        for one in draft.headings_in(section):
            yield document.span(one.block, one.start, one.end), one.text, "a heading that asserts nothing"
        if section.stop == len(draft.sentences):
            for block, start, end in draft.switched_off:
                yield document.span(block, start, end), block.text[start:end], "marked `factcrew off`"
            for block in (one for one in draft.blocks if one.kind == "code" and one.text):
                yield document.span(block, 0, len(block.text)), block.text, "code"
            if draft is draft.book[-1]:
                yield from ((span, span.text, reason) for span, reason in document.left_out)
