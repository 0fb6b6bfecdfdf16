"""Turns fetched content into a Document that holds the article and not the site around it.

Trafilatura decides where the article is. The words come from our own HTML reader, which keeps them verbatim
and knows each table cell's header and each paragraph's headings.
"""

import re
import warnings
from dataclasses import replace

from factcrew.documents import Block, Document, decode, read_bytes, read_text
from factcrew.errors import InputError
from factcrew.web.model import Page, Unreadable

_SHORT_PAGE = 600  # characters; on less, trafilatura has too little to tell text from furniture
_PIECE = 24


def document_of(url: str, page: Page) -> Document:
    try:
        document = _read(url, page)
    except InputError as error:
        # What follows the semicolon is advice to the owner of a file.
        raise Unreadable(str(error).rpartition("; ")[0] or str(error)) from None
    if all(block.kind == "heading" for block in document.blocks):
        raise Unreadable(f"{url}: the page has no text; it may be a scan, or need JavaScript")
    missing = [*document.warnings, *filter(None, [page.warning])]
    return replace(
        document, title=page.title or document.title, date=page.date or document.date, warnings=missing
    )


def _read(url: str, page: Page) -> Document:
    if isinstance(page.content, bytes) and page.format in ("pdf", "docx", "xlsx"):
        return read_bytes(page.content, url, format=page.format)
    text = page.content if isinstance(page.content, str) else decode(page.content, url)
    return _article(url, text) if page.format == "page" else read_text(text, url, page.format)


def _article(url: str, html: str) -> Document:
    whole = read_text(html, url, "html").as_source()
    if 0 < _length(whole.blocks) < _SHORT_PAGE:
        return whole
    main = _extract(html)
    letters = _letters(main)
    found = [_is_within(_letters(block.text), letters) for block in whole.blocks]
    matched = [block for block, is_found in zip(whole.blocks, found, strict=True) if is_found]
    if len(letters) > max(_SHORT_PAGE, 2 * _length(whole.blocks)):
        # The article is somewhere that our reader takes for furniture, or only in the page's metadata.
        plain = read_text("\n\n".join(main.splitlines()), url, "text")
        return replace(plain, title=whole.title, date=whole.date)
    anchors = [at for at, block in enumerate(whole.blocks) if found[at] and len(block.text) > _PIECE]
    if not anchors or _length(matched) < len(letters) / 2:
        return whole
    # Trafilatura drops headings, tables and short lines that belong to the article.
    blocks = [
        block
        for at, block in enumerate(whole.blocks)
        if found[at]
        or block.kind in ("heading", "row")
        or (anchors[0] < at < anchors[-1] and not _is_links(block))
    ]
    while blocks[-1].kind == "heading" and len(blocks) > 1:
        blocks.pop()
    return replace(whole, blocks=blocks)


def _extract(html: str) -> str:
    # From the import of its downloader, which is not used here.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura

    return trafilatura.extract(html, include_comments=False, favor_recall=True) or ""


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _is_within(letters: str, main: str) -> bool:
    """By pieces, since the two readers treat footnote marks and the like differently."""
    step = max(_PIECE, len(letters) // 6)
    pieces = [letters[at : at + _PIECE] for at in range(0, max(len(letters) - _PIECE, 0) + 1, step)]
    return 2 * sum(piece in main for piece in pieces) >= len(pieces)


def _is_links(block: Block) -> bool:
    return 2 * sum(link.end - link.start for link in block.links) > len(block.text)


def _length(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks)
