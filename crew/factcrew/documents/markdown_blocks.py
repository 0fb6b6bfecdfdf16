"""Block rules for what CommonMark would read as code, though its author meant prose."""

import re

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock

_FENCE = re.compile(r"(`{3,})[^`]*|(~{3,}).*")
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
        if content.count("\n") + (content[-1:] not in ("", "\n")) < state.line - line - 1:
            return True
        searched[marks, state.blkIndent] = state.line
        state.tokens.pop()
    state.line = line + 1
    state.push("unclosed_fence", "", 0).map = [line, line + 1]
    return True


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
