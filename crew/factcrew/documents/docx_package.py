"""The XML parts of a DOCX file, with their links and styles.

python-docx skips tracked insertions, content controls and footnotes, so the XML is read directly.
"""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from zipfile import ZipFile

from lxml import etree

from factcrew.documents.limits import too_deep

Node = etree._Element


def tag(node: Node) -> str:
    """The name without its namespace, which differs between the strict and the usual flavour of DOCX."""
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def attribute(node: Node | None, name: str = "val") -> str:
    items = node.items() if node is not None else []
    return next((str(value) for key, value in items if str(key).rpartition("}")[2] == name), "")


def find(node: Node | None, path: str) -> Node | None:
    return None if node is None else node.find("/".join("{*}" + step for step in path.split("/")))


def is_on(node: Node | None, path: str) -> bool:
    switch = find(node, path)
    return switch is not None and attribute(switch) not in ("0", "false", "off")


@dataclass
class Part:
    path: str
    root: Node
    targets: dict[str, str]  # by relationship id


class Package:
    def __init__(self, archive: ZipFile, name: str) -> None:
        self._archive, self._name = archive, name
        self._main = self._related("", "officeDocument") or "word/document.xml"
        self.body = self._part(self._main)
        styles = self.part("styles")
        self._styles = {attribute(style, "styleId"): style for style in (styles.root if styles else ())}

    def part(self, kind: str) -> Part | None:
        path = self._related(self._main, kind)
        return self._part(path) if path in self._archive.namelist() else None

    def margins(self) -> Iterator[Part]:
        """The pages' headers and footers."""
        for kind in ("header", "footer"):
            paths = set(self._all_related(self._main, kind)).intersection(self._archive.namelist())
            yield from map(self._part, sorted(paths))

    def styles(self, identifier: str) -> Iterator[Node]:
        """A style and those that it is based on."""
        seen = set()
        while identifier in self._styles and identifier not in seen:
            seen.add(identifier)
            yield self._styles[identifier]
            identifier = attribute(find(self._styles[identifier], "basedOn"))

    def _part(self, path: str) -> Part:
        return Part(
            path, self._xml(path), {attribute(r, "Id"): attribute(r, "Target") for r in self._relations(path)}
        )

    def _related(self, path: str, kind: str) -> str:
        return next(self._all_related(path, kind), "")

    def _all_related(self, path: str, kind: str) -> Iterator[str]:
        for relation in self._relations(path):
            if attribute(relation, "Type").endswith("/" + kind):
                target = posixpath.join(posixpath.dirname(path), attribute(relation, "Target"))
                yield posixpath.normpath(target).lstrip("/")

    def _relations(self, path: str) -> list[Node]:
        folder, file = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", file + ".rels")
        return list(self._xml(listing)) if listing in self._archive.namelist() else []

    def _xml(self, path: str) -> Node:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
        try:
            return etree.fromstring(self._archive.read(path), parser)
        except etree.XMLSyntaxError as error:
            if "depth" in str(error):
                raise too_deep(self._name) from error
            raise
