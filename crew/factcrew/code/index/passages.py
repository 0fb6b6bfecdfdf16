"""Code put into words, for the claims that it does not settle exactly."""

import ast
import re
from collections.abc import Iterator
from itertools import groupby

from factcrew.code.index.behaviour import endings, only_reads, removal, variables_read
from factcrew.code.index.codebase import Codebase
from factcrew.code.index.project import Project, read_project
from factcrew.code.index.settings import UNKNOWN, name_words, settings_of
from factcrew.code.index.symbols import Quote, SourceFile, Symbol, read_module
from factcrew.documents import Document, split_sentences
from factcrew.handoffs import CODE, Excerpt, Passage

_EXCERPTS = 30
_LONGEST = 600


def code_passages(document: Document) -> Iterator[Passage]:
    """One file on its own, since the index reads again only the files that have changed."""
    file = SourceFile(document.name, document.text)
    if document.warnings:
        return
    if document.format == "pyproject":
        yield from _passages(file, "pyproject.toml", list(_project(read_project(file, []))))
        return
    code = Codebase([])
    for symbol in read_module("module", file).walk():
        if symbol.kind != "attribute":
            said = [*_docstring(symbol), *_values(code, symbol), *_behaviour(code, symbol)]
            yield from _passages(file, symbol.label if symbol.parent else "", said)


def _passages(file: SourceFile, heading: str, said: list[tuple[str, Quote]]) -> Iterator[Passage]:
    excerpts = [
        Excerpt(text=text, quote=quote.text, line=quote.line, opens_block=True, at=at)
        for at, (text, quote) in enumerate(one for one in said if len(one[0]) < _LONGEST)
    ]
    for at in range(0, len(excerpts), _EXCERPTS):
        headings = [heading] if heading else []
        yield Passage(
            source=file.name,
            headings=headings,
            standing=CODE,
            excerpts=excerpts[at : at + _EXCERPTS],
            part=f"{heading}:{excerpts[0].line}",
            length=len(excerpts),
        )


def _project(project: Project) -> Iterator[tuple[str, Quote]]:
    if project.python:
        yield f"The package requires Python {project.python.value}.", project.python.quote
    for name, (specifier, quote) in project.requirements.items():
        yield f"The package depends on {name}{specifier}.", quote
    for name, (specifier, quote) in project.optional.items():
        yield f"{name}{specifier} is an optional dependency of the package.", quote


def _docstring(symbol: Symbol) -> Iterator[tuple[str, Quote]]:
    if not (node := symbol.docstring):
        return
    start, end = symbol.file.extent(node)
    lines = re.sub(r"""^\w*["']+|["']+$""", "", symbol.file.text[start:end]).split("\n")
    for is_filled, group in groupby(enumerate(lines, node.lineno), lambda pair: bool(pair[1].strip())):
        numbered = list(group)
        text = "\n".join(line for _, line in numbered)
        for first, last in (
            split_sentences(text.replace("\n", " ")) if is_filled and ">>>" not in text else ()
        ):
            sentence = " ".join(text[first:last].split())
            yield sentence, Quote(symbol.file.name, numbered[0][0] + text.count("\n", 0, first), sentence)


def _values(code: Codebase, symbol: Symbol) -> Iterator[tuple[str, Quote]]:
    if symbol.name == "__init__":
        return
    for name, setting in settings_of(code, symbol).items():
        if setting.effective is not UNKNOWN and not name.startswith("_"):
            value = f"{setting.effective!r} {setting.unit}".strip()
            about = f"`{name}` ({setting.comment})" if setting.comment else f"`{name}`"
            verb = f"of `{symbol.label}` defaults to" if setting.is_parameter else "is"
            yield f"{about} {verb} {value}.", setting.quotes[0]


def _behaviour(code: Codebase, symbol: Symbol) -> Iterator[tuple[str, Quote]]:
    if isinstance(symbol.node, ast.ClassDef):
        yield from (
            (f"`{symbol.label}` inherits from `{name}`.", symbol.quote()) for name, _ in code.bases(symbol)
        )
    if symbol.kind != "function":
        return
    subject = f"`{symbol.label.removesuffix('.__init__')}()`"
    for ending in endings(code, symbol, depth=0):
        if ending.name:
            when = f" when {ending.condition}" if ending.condition else " in some cases"
            yield f"{subject} {'raises' if ending.raises else 'returns'} `{ending.name}`{when}.", ending.quote
    for name, quote in variables_read(code, symbol).items():
        if name:
            yield f"{subject} reads the {name_words(name)} from the `{name}` environment variable.", quote
    if removed := removal(symbol):
        yield f"{subject} removes an item.", removed
    elif only_reads(code, symbol) and isinstance(symbol.node, ast.FunctionDef):
        yield f"{subject} only reads, and changes nothing.", symbol.file.quote(symbol.node.body[-1].lineno)
