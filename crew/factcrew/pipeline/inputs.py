"""Reads drafts, within the limits on their size and on the run's time."""

import os
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from factcrew.config.environment import prepare_environment
from factcrew.config.loading import load_config
from factcrew.documents import Document, limits, read_bytes, read_document, read_text
from factcrew.errors import InputError, encodable
from factcrew.handoffs import DraftClaim
from factcrew.pipeline.earlier import Earlier
from factcrew.pipeline.options import Options
from factcrew.research.copies import Fingerprint
from factcrew.runtime import Runtime, Stopped
from factcrew.schema import Span

_LEAST_SECONDS = 5  # Under any limit a short draft is read, so that the report can list its claims.


@dataclass
class Input:
    """A draft, or ready-made claims."""

    name: str
    document: Document | None = None
    path: Path | None = None
    claims: list[DraftClaim] = field(default_factory=list)
    heeds_markers: bool = True
    fingerprint: Fingerprint | None = None  # of the text that is no evidence, if not this one
    seconds: float = 0.0  # spent reading it
    earlier: Earlier | None = None
    selected: Sequence[Span] = ()  # words to check besides the claims that are found
    is_selection_only: bool = False

    @property
    def is_python(self) -> bool:
        return bool(self.document and self.document.format == "python")


def reading_clock(options: Options) -> Runtime:
    """Shared by the drafts of one run."""
    prepare_environment()
    seconds = options.limits.seconds
    if seconds is None:
        seconds = load_config(options.config_dir).settings.limits.seconds
    return Runtime(limits={"seconds": None if seconds is None else max(seconds, _LEAST_SECONDS)})


def file_input(
    path: str | os.PathLike[str], pages: Collection[int] | None = None, clock: Runtime | None = None
) -> Input:
    name, file = encodable(os.fspath(path)), Path(path)
    most = limits.MAX_DRAFT_BYTES
    return _timed(name, file, lambda: read_document(file, name=name, pages=pages, most_text=most), clock)


def piped_input(data: bytes, clock: Runtime) -> Input:
    name, most = "<stdin>", limits.MAX_DRAFT_BYTES
    return _timed(name, None, lambda: read_bytes(data, name, format="markdown", most_text=most), clock)


def text_input(text: str) -> Input:
    limits.check_draft("<text>", text.encode(errors="replace"), limits.MAX_DRAFT_BYTES)
    document = read_text(text)
    return Input(document.name, document)


def _timed(name: str, path: Path | None, read: Callable[[], Document], clock: Runtime | None) -> Input:
    clock, began = clock or Runtime(), time.monotonic()
    try:
        clock.proceed()
        document = clock.interruptibly(read)
    except Stopped:
        raise InputError(
            f"{name}: the time limit was reached before it had been read; raise the limit, or split the draft"
        ) from None
    return Input(name, document, path, seconds=time.monotonic() - began)
