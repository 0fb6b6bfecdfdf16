"""What the caller chooses for one run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from factcrew.config.specs import Limits
from factcrew.handoffs import DraftClaim, Passage
from factcrew.runtime.cache import Cache


@dataclass(frozen=True)
class Options:
    sources: tuple[str, ...] = ()
    evidence_sources: tuple[Any, ...] = ()  # objects with the EvidenceSource protocol
    config_dir: Path | None = None
    model: str | None = None
    web: bool | None = None
    cache: bool = True
    as_of: date | None = None
    limits: Limits = field(default_factory=Limits)
    uploads: tuple[tuple[str, bytes], ...] = ()  # more trusted sources, as (name, content)
    store: Cache | None = None  # keeps results in place of this machine's cache; the run closes it
    on_evidence: Callable[[DraftClaim, list[Passage]], None] | None = None  # is told what the judge is given
