"""Opens a PDF, reads the pages asked for and writes their blocks."""

import re
import threading
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from factcrew.documents import limits
from factcrew.documents.inline import Inline, plain
from factcrew.documents.marking import mark_notes
from factcrew.documents.model import Document
from factcrew.documents.outline import STRUCK_OUT, Outline
from factcrew.documents.pdf import glyphs, ocr
from factcrew.documents.pdf.flow import CAPTION, Flow, Piece
from factcrew.documents.pdf.furniture import NEIGHBOURS, remove_listings, remove_running_text
from factcrew.documents.pdf.geometry import Fragment, Page, Table, TableCell, into_lines, main_size, text_of
from factcrew.documents.pdf.hyphens import Joiner
from factcrew.documents.pdf.links import drop_false_cents, link_words, with_citations
from factcrew.documents.pdf.ruled import take_tables
from factcrew.documents.pdf.rules import read_rules, ruled_cells
from factcrew.documents.pdf.striking import take_struck
from factcrew.documents.tables import GridCell
from factcrew.errors import InputError

PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents
_UNREADABLE = re.compile(r"[\x00-\x1f\ue000-\uf8ff\ufffd]")
_LEADER = re.compile(r"(?<=[^. ]) ?(?:\. ?){4,}$| \.{2,}$")
_STAMP = 120  # characters; a scanner's stamp or a page number does not make a scan readable


def read(data: bytes, name: str, pages: Collection[int] | None) -> Document:
    with PDFIUM, closing(_open(data, name)) as pdf:
        wanted = _wanted(len(pdf), pages, name)
        # Running heads are recognised by recurring, so the pages around those wanted are looked at too.
        around = {near for number in wanted for near in range(number - NEIGHBOURS, number + NEIGHBOURS + 1)}
        numbers = sorted(around.intersection(range(1, len(pdf) + 1)))
        loaded = {number: _load(pdf, number, scan=number in wanted) for number in numbers}
    seen = [page for page, _ in loaded.values() if page]
    fragments = [fragment for page in seen for line in page.lines for fragment in line]
    fragments += [word for page in seen for table in page.tables for word in table.words]
    body_size = main_size([fragment for fragment in fragments if not fragment.monospace] or fragments)
    outline = Outline()
    for text, number in remove_running_text(seen, body_size, wanted).items():
        outline.leave_out(text, "a running head or foot", page=number)
    chosen = [page for page in seen if page.number in wanted]
    flow = Flow(seen, body_size)
    line_texts = {text_of(line).casefold() for page in seen for line in page.lines}
    for page in chosen:
        lines = page.lines
        remove_listings(page, line_texts)
        kept = set(map(id, page.lines))
        listed = " ".join(text_of(line) for line in lines if id(line) not in kept)
        outline.leave_out(listed, "a table of contents or an index", page=page.number)
        outline.leave_out(page.slanted, "set at an angle to the page's text", page=page.number)
        for text in page.struck:
            outline.leave_out(text, STRUCK_OUT, page=page.number)
        flow.add_page(page)
    pieces = flow.finish()
    drop_false_cents(pieces)
    written = _write(outline, pieces)
    document = outline.document(name, "pdf")
    _link_notes(outline, written)
    document.page_labels = {page.number: page.label for page in chosen if page.label}
    document.unread_pages = [number for number in sorted(wanted) if not loaded[number][0]]
    for note in dict.fromkeys(loaded[number][1] for number in sorted(wanted)):
        if note:
            noted = [number for number in sorted(wanted) if loaded[number][1] == note]
            document.warnings.append(f"{name}: {_listed(noted)}: {note}")
    return document


def _open(data: bytes, name: str) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{name}: the PDF is encrypted; save a copy without the password") from error
        raise


def _wanted(count: int, pages: Collection[int] | None, name: str) -> set[int]:
    wanted = {number for number in range(1, count + 1) if pages is None or number in pages}
    if not wanted:
        raise InputError(f"{name}: none of the pages asked for exists; choose from 1 to {count}")
    if len(wanted) > limits.MAX_PAGES:
        raise InputError(
            f"{name}: {len(wanted):,} pages are over the limit of {limits.MAX_PAGES:,}; "
            "choose fewer with --pages, or split the file"
        )
    return wanted


def _load(pdf: Any, number: int, *, scan: bool) -> tuple[Page | None, str]:
    """The page, unless it cannot be read, and what the user should know about it."""
    note = ""
    try:
        with closing(pdf[number - 1]) as page:
            words, height, upright, slanted = glyphs.read_words(page)
            link_words(page, words, upright)
            across, down = read_rules(page, upright)
            struck, words = take_struck(words, across)
            fragments, tables = list(glyphs.gather(words)), list[Table]()
            if _needs_ocr(page, fragments):
                if not (scan and ocr.available()):
                    return None, "scanned and not read; install factcrew's ocr extra: uv sync --extra ocr"
                fragments, height = ocr.read_fragments(page)
                if not fragments:
                    return None, "scanned and not read, since OCR found no text; supply a clearer scan"
                note = "read by OCR, which can misread figures"
            elif grids := ruled_cells(across, down):
                tables, words = take_tables(words, grids)
                fragments = list(glyphs.gather(words))
        lines, label = into_lines(fragments), pdf.get_page_label(number - 1)
        return Page(number, height, lines, label, tables, slanted, struck), note
    except pypdfium2.PdfiumError:
        return None, "damaged and not read; export the PDF again"


def _needs_ocr(page: Any, fragments: list[Fragment]) -> bool:
    text = "".join(fragment.text for fragment in fragments)
    if len(_UNREADABLE.findall(text)) > 10 + len(text) / 3:
        return True  # the fonts do not say which characters their glyphs are
    if len(text) > _STAMP:
        return False
    width, height = page.get_size()
    pictured, drawn = 0.0, 0
    for item in page.get_objects():
        drawn += item.type == pdfium.FPDF_PAGEOBJ_PATH
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            pictured += (right - left) * (top - bottom)
    return bool(pictured > 0.5 * width * height if text else pictured or drawn > 100)


def _write(outline: Outline, pieces: Sequence[Piece]) -> list[tuple[Piece, range]]:
    """Returns the blocks that each piece gave."""
    written = []
    carried = ""  # a table's caption, which it keeps on its later pages
    notes = {piece.note[1] for piece in pieces if piece.note}
    joiner = Joiner(text for piece in pieces if piece.kind != "code" for _, text in piece.lines)
    sizes = sorted({round(piece.last.size) for piece in pieces if piece.kind == "heading"}, reverse=True)
    for index, piece in enumerate(pieces):
        done, starts = len(outline.blocks), {piece.lines[0][0]: 0}
        if table := piece.table:
            rows = [
                [GridCell(_cell_content(cell, joiner), cell.columns, cell.rows) for cell in row]
                for row in table.rows
            ]
            beside = [*pieces[max(index - 1, 0) : index], *pieces[index + 1 : index + 2]]
            caption = next(
                (p.text for p in beside if p.text.startswith("Table") and CAPTION.match(p.text)), ""
            )
            title = Inline(table.caption)
            # A large title is a heading of the page already.
            if title.text != carried and title.text not in " ".join(b.text for b in outline.blocks[-3:]):
                outline.caption(title)
            carried = title.text
            outline.grid(rows, table.header_rows, plain(table.caption or caption), is_in_prose=True)
        elif piece.kind == "code":
            outline.code("\n".join(text for _, text in piece.lines))
        else:
            content = Inline()
            for (page, _), text in zip(piece.lines, joiner.pieces([t for _, t in piece.lines]), strict=True):
                starts.setdefault(page, content.length)
                content.add(text)
            if piece.kind == "heading":
                outline.heading(sizes.index(round(piece.last.size)) + 1, content)
            else:
                outline.add(piece.kind, content)
        pages = tuple((offset, page) for page, offset in starts.items())
        label = piece.label if piece.kind == "item" else ""
        outline.blocks[done:] = [replace(block, pages=pages, label=label) for block in outline.blocks[done:]]
        if piece.citations and piece.kind != "code" and outline.blocks[done:]:
            cited = (one for _, one in piece.citations if not one.is_kept or one.target[1:] in notes)
            outline.blocks[done] = with_citations(outline.blocks[done], cited)
        written.append((piece, range(done, len(outline.blocks))))
    return written


def _cell_content(cell: TableCell, joiner: Joiner) -> Inline:
    return Inline("".join(joiner.pieces([_LEADER.sub("", line) for line in cell.lines])))


def _link_notes(outline: Outline, written: list[tuple[Piece, range]]) -> None:
    cited: dict[tuple[int, str], int] = {}
    for piece, blocks in written:
        for page, citation in piece.citations if blocks and not piece.note else ():
            cited.setdefault((page, citation.target[1:]), outline.blocks[blocks[0]].origin.locate(0, 0)[0])
    for piece, blocks in written:
        if piece.note:
            label, at = piece.label if piece.kind == "item" else piece.note[1], cited.get(piece.note)
            mark_notes(outline, [(label, blocks)], {} if at is None else {label: at})


def _listed(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {ranges}" if len(numbers) > 1 else f"page {ranges}"
