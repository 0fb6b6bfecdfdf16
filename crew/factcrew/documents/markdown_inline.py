"""Finds where Markdown's inline tokens stand, since markdown-it reports only lines."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from factcrew.documents.html_styles import STRUCK
from factcrew.documents.inline import Inline
from factcrew.documents.outline import STRUCK_OUT, Outline
from factcrew.documents.positions import Placement
from factcrew.documents.raising import lowered

InlineRule = Callable[[StateInline, bool], bool]

_STRUCK_OUT = {"s", "del", "strike"}
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)")
_ATTRIBUTES = re.compile(r"\{#[\w-]+\}$|\{: ?[a-z-]+=\"[^{}]*\}|\{: ?[.#][a-z][^{}]*\}")  # kramdown's
_HREF = re.compile(r"""href\s*=\s*["']([^"']+)""")


def noting_end(rule: InlineRule) -> InlineRule:
    """`rule`, made to note on its last token where in the inline text it stopped."""

    def noted(state: StateInline, silent: bool) -> bool:
        before = len(state.tokens)
        matched = rule(state, silent)
        if matched and not silent and len(state.tokens) > before:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return noted


def inline_text(
    token: Token, place: Placement, notes: Mapping[str, Sequence[str]], outline: Outline
) -> Inline:
    """The visible text of an inline token. `notes` holds the addresses in each footnote."""
    source, content, at = token.content, Inline(), 0
    opened: list[tuple[str, int, int, str]] = []
    struck: dict[int, list[str]] = {}  # the words that each open mark strikes out, by its offset

    def take(spelling: str) -> tuple[int, int]:
        nonlocal at
        found = source.find(spelling, at)
        if found < 0:
            return at, at
        at = found + len(spelling)
        return found, at

    def copy(start: int, end: int) -> None:
        inside = place.starts[bisect_right(place.starts, start) : bisect_right(place.starts, end - 1)]
        for left, right in zip([start, *inside], [*inside, end], strict=True):
            content.add(source[left:right], place(left, right)[0])

    def close(tag: str) -> None:
        if opened and opened[-1][0] == tag:
            _, start, opening, url = opened.pop()
            outline.leave_out("".join(struck.pop(opening, ())), STRUCK_OUT, *place(opening, at))
            content.enclose(start, *place(opening, at))
            content.link(url, start)
            if tag in ("strong", "b"):
                content.look("bold", start)
            elif url.startswith("#"):
                content.look("inward", start)

    for child in token.children or ():
        if struck and child.type in ("text", "code_inline", "text_special", "softbreak"):
            next(iter(struck.values())).append(child.content if child.type != "softbreak" else " ")
            at = child.meta.get("end") or take(child.markup or child.content)[1]
        elif child.type == "text" and opened and opened[-1][0] == "sup" and child.content:
            first, last = place(*take(child.content))
            content.add_raised(child.content, first, last, _after(source[at : at + 60]), outline.marks)
        elif child.type == "text":
            for piece in _ATTRIBUTES.split(child.content):
                copy(*take(piece))
            at = attributes.end() if (attributes := _ATTRIBUTES.match(source, at)) else at
        elif child.type == "text_special":
            content.add(child.content, *place(*take(child.markup)))
        elif child.type in ("softbreak", "hardbreak"):
            content.add(" ", *place(*take("\n")))
        elif child.type == "code_inline":
            start, _ = take(child.markup)
            at = child.meta["end"]
            copy(start, at)
        elif child.type == "html_inline":
            start, _ = take(child.content)
            if not (tag := _TAG.match(child.content)):
                continue
            if tag[2].lower() == "br":
                content.insert(" ")
            elif tag[1]:
                close(tag[2].lower())
            elif re.search(f"</{tag[2]}", source[at : at + 2000]):
                href = _HREF.search(child.content)
                opened.append((tag[2].lower(), content.length, start, href[1] if href else ""))
                if tag[2].lower() in _STRUCK_OUT or STRUCK.search(child.content):
                    struck[start] = []
        elif child.nesting == 1:
            start, _ = take(child.markup if child.tag != "a" else "<" if child.markup else "[")
            opened.append((child.tag, content.length, start, str(child.attrs.get("href", ""))))
            if child.tag == "s":
                struck[start] = []
        elif child.nesting == -1:
            at = child.meta["end"] if child.tag == "a" else take(child.markup)[1]
            close(child.tag)
        elif child.type == "footnote_ref":
            take(f"[^{child.meta['label']}]")
            if struck:
                continue
            content.refer(child.meta["label"])
            for url in notes.get(child.meta["label"], ()):
                content.cite(url)
        else:
            at = child.meta.get("end", at)
    for opening, words in struck.items():
        outline.leave_out("".join(words), STRUCK_OUT, *place(opening, len(source)))
    return content


def _after(source: str) -> str:
    """What follows a superscript, from its closing tag on."""
    source = re.sub(r"<sub>(\d+)", lambda match: lowered(match[1]), source)
    return html.unescape(re.sub(r"<[^<>]*>", "", source))
