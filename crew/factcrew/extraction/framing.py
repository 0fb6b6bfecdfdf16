"""What a draft does not assert: a myth, a quiz's question, and a statement that it marks false."""

import re

from factcrew.config.thresholds import LONGEST_DENIAL
from factcrew.extraction.draft import Draft, Sentence
from factcrew.handoffs import DraftClaim
from factcrew.inference import Embedder
from factcrew.inference.sentences import doubted, is_checkable, is_denial, myth_label
from factcrew.language.words import pieces

Stretch = tuple[int, int]
_LETTERED = re.compile(r"\(?[A-Ea-e][.)] ")
_LONGEST_QUIZ, _LONGEST_OPTION = 200, 20  # sentences
NOT_ASSERTED = "not asserted: a myth or a quiz's question"
_QUIZ = re.compile(r"\b(?:true(?: or |/)false|T/F)\b[:?.,—– -]*", re.I)
_LEAD_IN = re.compile(r"(?:^|\b(?:statements?|following|these|questions?)\b.*)\btrue(?: or |/)false\b", re.I)
_ASKED = re.compile(r"(?<=\w)(?:[:,]| [—–-]) true or false\?$", re.I)
_KEY = re.compile(r"\b(?:true|false)\b", re.I)
_OWN_KEY = re.compile(r" ?(?:[(\[]|[—–-] )(?:answer: )?(?:true|false)[)\].]*$", re.I)


def asserted(
    draft: Draft, sentence: Sentence, claims: list[DraftClaim], embedder: Embedder
) -> list[DraftClaim]:
    """Those of the sentence's claims that the author stands behind. What is marked false is one claim: that it is."""
    if sentence.block.cells:
        return _of_row(draft, sentence, claims, embedder)
    if _is_an_option(draft, sentence) or (
        sentence.block.kind == "item" and _is_among_myths(sentence, embedder)
    ):
        draft.set_aside[sentence.index] = NOT_ASSERTED
        return []
    earlier = draft.sentences[max(0, sentence.index - 2) : sentence.index]
    if any(_key_after(draft, one, embedder) == sentence for one in earlier):
        draft.set_aside[sentence.index] = ""
        return []
    text, opening = sentence.text, _QUIZ.match(sentence.text)
    start, is_quiz = opening.end() if opening else 0, _is_quiz(draft, sentence)
    own_key = _OWN_KEY.search(text) if is_quiz else None
    key = sentence if own_key else _key_after(draft, sentence, embedder)
    if label := myth_label(text, embedder):
        return [_marked(draft, sentence, (label, len(text)), sentence, (0, len(text[:label].rstrip())))]
    if key and not is_quiz and re.search(r"\bwrong\b", key.text):  # Untrue, or only unjust?
        draft.set_aside[sentence.index] = NOT_ASSERTED
        return []
    if key:
        end = min(match.start() if match else len(text) for match in (own_key, _ASKED.search(text)))
        if not is_quiz and not (claims or is_checkable(text, embedder)):
            return []
        at = end + own_key[0].startswith(" ") if own_key else 0
        is_false = _is_false(key.text[at:], embedder)
        return [_marked(draft, sentence, (start, end), key if is_false else None, (at, len(key.text)))]
    end = len(text) if is_quiz else doubted(text, embedder) if claims or "=" in text else 0
    kept = [
        claim
        for claim in claims
        if not claim.stretch or claim.stretch[0] >= end or not (is_quiz or _is_bare(claim, embedder))
    ]
    if end and not kept:
        draft.set_aside[sentence.index] = NOT_ASSERTED
    return kept


def _of_row(draft: Draft, row: Sentence, claims: list[DraftClaim], embedder: Embedder) -> list[DraftClaim]:
    """Beside a column of myths, each other cell stands alone."""
    myths = [cell for cell in row.block.cells if _names_myths(cell.header, embedder)]
    if not myths or not claims:
        return claims
    others = [cell for cell in row.block.cells if cell not in myths and " " in cell.text]
    return [draft.place(row, cell.start, cell.end, number, cell.text) for number, cell in enumerate(others)]


def _names_myths(title: str, embedder: Embedder) -> bool:
    return bool(myth_label(f"{title.removesuffix('s')}: and so on", embedder))


def _is_among_myths(item: Sentence, embedder: Embedder) -> bool:
    """The first sentence of an item in a list of myths; its others may put it right."""
    is_bare = not item.start and not re.match(r"[\w ]+:", item.text)
    return is_bare and _names_myths("".join(item.block.headings[-1:]), embedder)


def _is_an_option(draft: Draft, sentence: Sentence) -> bool:
    """One of the lettered answers to a question."""
    block = sentence.block
    if not (block.label.isalpha() and not block.is_footnote) and not _LETTERED.match(block.text):
        return False
    before = (draft.sentences[at] for at in range(sentence.index - 1, -1, -1)[:_LONGEST_QUIZ])
    question = next(
        (one for one in before if not (one.block.label.isalpha() or _LETTERED.match(one.block.text))), None
    )
    # A lone "A." is the answer to a "Q.".
    following = draft.sentences[sentence.index : sentence.index + _LONGEST_OPTION]
    is_one_of_several = block.text[:2] != "A." or any(one.block.text.startswith("B.") for one in following)
    return bool(question and question.text.endswith("?")) and is_one_of_several


def _marked(
    draft: Draft, sentence: Sentence, stretch: Stretch, key: Sentence | None, denial: Stretch
) -> DraftClaim:
    """The statement, which is all that the judge is asked about, and any words of `key` that mark it false."""
    claim = draft.place(sentence, *stretch, 0, re.sub(r"\?$", ".", sentence.text[slice(*stretch)]))
    claim.paragraph, claim.headings = "", [one for one in claim.headings[:1] if not _QUIZ.search(one)]
    if key:
        claim.denial = draft.place(key, *denial, 0, f"It is false that: {claim.claim}").public()
        start = min(sentence.start + stretch[0], key.start + denial[0])
        claim.marked = (
            draft.document.span(key.block, start, key.end)
            if key.block is sentence.block
            else claim.denial.span
        )
    return claim


def _is_bare(claim: DraftClaim, embedder: Embedder) -> bool:
    """A chat model may word a myth as the myth that it is, or as its opposite, and both can be checked."""
    is_copied = set(pieces(claim.claim)) <= set(pieces(claim.sentence))
    return bool(claim.statement) or (is_copied and not doubted(claim.claim, embedder))


def _is_quiz(draft: Draft, sentence: Sentence) -> bool:
    """By its own words, by the sentence before or after, or by the heading or lead-in of its list."""
    if _QUIZ.match(sentence.text):
        return not _QUIZ.fullmatch(sentence.text)
    earlier = draft.sentences[max(0, sentence.index - 1) : sentence.index]
    if any(_QUIZ.fullmatch(one.text) for one in earlier) or _is_asked_after(draft, sentence):
        return True
    if sentence.block.kind != "item" or sentence.start:
        return False
    before = (draft.sentences[at] for at in range(sentence.index - 1, -1, -1)[:_LONGEST_QUIZ])
    lead_in = next(
        (one for one in before if one.block.kind != "item" or one.block.headings != sentence.block.headings),
        None,
    )
    is_led = lead_in and lead_in.block.headings == sentence.block.headings and _LEAD_IN.search(lead_in.text)
    return bool(is_led or _QUIZ.search("".join(sentence.block.headings[-1:])))


def _is_asked_after(draft: Draft, sentence: Sentence) -> bool:
    """As in "It is 3 km long. True or false? False."."""
    following = draft.sentences[sentence.index + 1 : sentence.index + 3]
    after = [one.text for one in following if one.block is sentence.block]
    is_asked = bool(_ASKED.search(sentence.text)) or any(map(_QUIZ.fullmatch, after[:1]))
    return is_asked and all(_KEY.search(text) for text in after[1:])


def _key_after(draft: Draft, sentence: Sentence, embedder: Embedder) -> Sentence | None:
    """The next sentence, if all it does is mark this one. "No." after a plain question is an answer like any other."""
    following = draft.sentences[sentence.index + 1 : sentence.index + 3]
    key = next(
        (one for one in following if one.block is not sentence.block or not _QUIZ.fullmatch(one.text)), None
    )
    if not key or key.block.cells or sentence.block.cells or key.block.headings != sentence.block.headings:
        return None
    is_own_item = (
        key.block.kind == "item"
        and key.block is not sentence.block
        and key.block.depth <= sentence.block.depth
    )
    if len(key.text.split()) > LONGEST_DENIAL or is_own_item or _QUIZ.search(key.text):
        return None
    if _is_quiz(draft, sentence):
        is_key = _KEY.search(key.text) or is_denial(key.text, embedder)
        return key if is_key and not _OWN_KEY.search(sentence.text) else None
    is_plain = (
        sentence.text.endswith(".") and is_denial(key.text, embedder) and not doubted(sentence.text, embedder)
    )
    return key if is_plain else None


def _is_false(key: str, embedder: Embedder) -> bool:
    said = _KEY.search(key)
    return (
        said[0].lower() == "false"
        if said and not re.search(r"\bnot\b|n['’]t", key)
        else is_denial(key, embedder)
    )
