"""What a search and a fetch give back."""

from dataclasses import dataclass, field
from typing import Literal

from factcrew.runtime.services import ServiceError, Transient

Format = Literal["page", "html", "markdown", "rst", "text", "csv", "jsonl", "pdf", "docx", "xlsx"]


class Unreadable(ServiceError):
    """The page cannot be evidence, and a later run would find the same."""


@dataclass(frozen=True, slots=True)
class Result:
    url: str
    title: str = ""
    snippet: str = ""
    date: str | None = None
    rank: int = field(default=0, compare=False)  # the search's own, from 0


@dataclass(frozen=True, slots=True)
class Page:
    """Fetched content. A "page" is whole HTML, with furniture; "html" is an article and nothing else."""

    content: bytes | str
    format: Format
    title: str = ""
    date: str | None = None
    warning: str = ""  # what of it is missing


def is_passing(status: int) -> bool:
    return status in (408, 425, 429) or status >= 500


def status_error(url: str, status: int, wait: float | None = None) -> ServiceError:
    message = f"{url}: the site answered HTTP {status}"
    return Transient(message, wait) if is_passing(status) else Unreadable(message)


def too_large(url: str, limit: int) -> Unreadable:
    return Unreadable(f"{url}: the page is over {limit / 1e6:g} MB; raise web.max_page_mb to read it")
