"""Block rules for what CommonMark would read as code, though its author meant prose, or as prose though it is struck out."""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock

_FENCE = re.compile(r"(`{3,})[^`]*|(~{3,}).*")
_STRIKES = re.compile(r"<(del|s|strike)>\s*")
_LONGEST_STRUCK = 20_000  # characters; bounds the search for each closing tag
_PROSE_DIRECTIVE = re.compile(
    r"[`~]+\{(?:note|tip|hint|important|attention|caution|warning|danger|error|seealso|admonition"
    r"|sidebar|margin|topic|epigraph)\} *(.*)"
)
_BOX = re.compile(r"(?:(!!!|\?\?\?\+?)|:{3,}) ?\{?[\w-]+\}?[ \[\"]*(.*)")


def closed_fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A fence that nothing closes would make code of all that follows, so only its own line is taken."""
    opening = _FENCE.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not opening or not rules_block.fence(state, line, end, True):
        return False
    if silent:
        return True
    marks = opening[1] or opening[2]
    # Remembered, or a file full of such fences would be searched to its end for each.
    searched: dict[tuple[str, int], int] = state.env.setdefault("searched", {})
    if line >= searched.get((marks, state.blkIndent), 0):
        rules_block.fence(state, line, end, False)
        content = state.tokens[-1].content
        is_closed = content.count("\n") + (content[-1:] not in ("", "\n")) < state.line - line - 1
        # The marks that seem to close it may belong to a later fence, which opens with its language.
        later = re.search(rf"^\n{marks}[a-z]\w*$", content, re.MULTILINE)
        if is_closed and not later:
            if box := _PROSE_DIRECTIVE.fullmatch(opening[0]):
                _fenced_box(state, line, box[1])
            return True
        searched[marks, state.blkIndent] = line + content.count("\n", 0, later.end()) if later else state.line
        state.tokens.pop()
    state.line = line + 1
    state.push("unclosed_fence", "", 0).map = [line, line + 1]
    return True


def _fenced_box(state: StateBlock, line: int, title: str) -> None:
    """MyST writes its boxes as fences."""
    state.tokens.pop()
    token = state.push("box_title", "", 0)
    token.content, token.map = title, [line, line + 1]
    after, outer = state.line, state.lineMax
    state.lineMax = after - 1
    state.md.block.tokenize(state, line + 1, after - 1)
    state.line, state.lineMax = after, outer


def struck_blocks(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A `<del>` on a line of its own strikes out the paragraphs down to its closing tag."""
    first = state.bMarks[line] + state.tShift[line]
    opening = _STRIKES.fullmatch(state.src, first, state.eMarks[line])
    if not opening or state.is_code_block(line):
        return False
    last = state.src.find(f"</{opening[1]}>", first, min(state.eMarks[end - 1], first + _LONGEST_STRUCK))
    if last >= 0 and not silent:
        state.line = line + state.src.count("\n", first, last) + 1
        token = state.push("html_block", "", 0)
        token.content, token.map = state.src[first:last], [line, state.line]
    return last >= 0


def admonition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The boxes of documentation sites: a line such as `!!! note "Title"`, and the text indented below it."""
    opening = _BOX.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not opening or state.is_code_block(line):
        return False
    if not silent:
        token = state.push("box_title", "", 0)
        token.content, token.map = opening[2].rstrip(' "]'), [line, line + 1]
        state.line = line + 1
        if opening[1]:
            state.blkIndent += 4
            state.md.block.tokenize(state, line + 1, end)
            state.blkIndent -= 4
    return True
