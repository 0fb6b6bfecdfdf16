"""The visible text of a reStructuredText paragraph, with the place of each word."""

import re

from docutils import nodes

from factcrew.documents.inline import Inline
from factcrew.documents.outline import STRUCK_OUT, Outline
from factcrew.documents.positions import Placement
from factcrew.documents.raising import lowered

_ROLE = re.compile(r":([\w:.+-]+):`[~!]?(.+?)(?:\s*<[^<>]*>)?`", re.DOTALL)
_PROSE_ROLES = {"ref", "doc", "term", "abbr", "guilabel", "menuselection", "dfn", "download"}
_STRUCK_ROLES = {"strike", "del"}  # as authors define them, there being none built in
_PIECE = re.compile(r"\s+|[^\s\x00]+")  # docutils holds each backslash escape as NUL


def inline_text(
    element: nodes.Element, source: str, place: Placement, root: nodes.document, outline: Outline
) -> Inline:
    """`source` is the element's own markup, and `place` says where that stands in the file."""
    content, at = Inline(), 0

    def copy(text: str) -> None:
        nonlocal at
        for piece in _PIECE.findall(text.replace("\x00 ", "")):
            found = source.find(piece, at)
            if found < 0:
                content.insert(" " if piece.isspace() else piece)
            else:
                at = found + len(piece)
                content.add(piece, *place(found, at))

    def code(text: str, opening: int, closing: int) -> None:
        content.add("`", *place(opening, opening + 1))
        copy(text)
        content.add("`", *place(closing - 1, closing))

    for node in element.children:
        if not isinstance(node, nodes.Element):
            copy(str(node))
            continue
        start, opening = content.length, max(source.find(node.rawsource, at), at)
        closing = min(opening + len(node.rawsource), len(source))
        role = _ROLE.fullmatch(node.rawsource)
        if isinstance(node, nodes.target | nodes.system_message) and not node.children:
            continue
        at = opening + (role.start(2) if role else 0)
        if role and role[1] in _STRUCK_ROLES:
            outline.leave_out(role[2], STRUCK_OUT, *place(opening, closing))
        elif isinstance(node, nodes.footnote_reference | nodes.citation_reference):
            content.refer(node.get("label", ""))
            for url in _note_addresses(node, root):
                content.cite(url)
        elif isinstance(node, nodes.superscript):
            after = re.sub(
                r":sub(?:script)?:`(\d+)", lambda sub: lowered(sub[1]), source[closing : closing + 40]
            )
            content.add_raised(
                node.astext(), *place(opening, closing), after.replace("\\ ", ""), outline.marks
            )
        elif isinstance(node, nodes.literal):
            code(node.astext(), opening, closing)
        elif isinstance(node, nodes.problematic) and role:
            if role[1] in _PROSE_ROLES:
                copy(role[2])
            else:
                code(role[2], opening, closing)
        elif isinstance(node, nodes.substitution_reference) and node["refname"] in root.substitution_defs:
            content.add(root.substitution_defs[node["refname"]].astext(), *place(opening, closing))
        else:
            copy("".join(map(str, node.findall(nodes.Text))))
        at = max(at, closing)
        content.enclose(start, *place(opening, closing))
        content.link(_address(node, root), start)
        if isinstance(node, nodes.strong):
            content.look("bold", start)
        elif isinstance(node, nodes.reference) and not _address(node, root):
            content.look("inward", start)
    return content


def _named(node: nodes.Element, root: nodes.document) -> nodes.Element | None:
    return root.ids.get(root.nameids.get(node.get("refname", "")) or "")


def _address(node: nodes.Element, root: nodes.document) -> str:
    target = _named(node, root)
    return str(node.get("refuri") or (target.get("refuri", "") if target is not None else ""))


def _note_addresses(mark: nodes.Element, root: nodes.document) -> list[str]:
    note = _named(mark, root)
    return [] if note is None else [_address(link, root) for link in note.findall(nodes.reference)]
