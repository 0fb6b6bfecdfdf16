"""How much the readers take on. Each limit is far above what real documents need."""

import re

from factcrew.errors import InputError, TooLarge

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_TEXT_BYTES = 200 * MEGABYTE  # plain text and JSON Lines, which is how corpora come
MAX_MARKUP_BYTES = 30 * MEGABYTE  # formats whose parsed tree takes many times the file's size
MAX_DRAFT_BYTES = 10 * MEGABYTE  # text and markup; a long novel has 3
MAX_UNPACKED_BYTES = 200 * MEGABYTE  # the XML inside a DOCX or XLSX file
MAX_PAGES = 10_000
MAX_NESTING = 200
MAX_CELLS = 2_000_000


def check_size(name: str, size: int, limit: int, what: str = "the file") -> None:
    if size > limit:
        raise TooLarge(
            f"{name}: {what} is {size / MEGABYTE:,.1f} MB, over the limit of {limit / MEGABYTE:,.0f} MB; "
            "split it into smaller files"
        )


def check_draft(name: str, data: bytes, limit: int) -> None:
    """Embedded pictures do not count, since they cost little to pass over."""
    check_size(name, len(re.sub(rb";base64,[\w+/=]+", b"", data)), limit, "the draft's text")


def check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"{name}: over the limit of {MAX_CELLS:,} cells; keep only the rows and columns needed"
        )


def too_deep(name: str) -> InputError:
    return InputError(
        f"{name}: the content is nested too deeply (the limit is {MAX_NESTING} levels); "
        "flatten it or save it as plain text"
    )
