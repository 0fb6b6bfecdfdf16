"""The `web:` part of the settings."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from factcrew.runtime.urls import covers, host_of

Search = Literal["auto", "serper", "firecrawl", "wiki", "openai", "anthropic"]


class WebSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    search: Search = "auto"
    search_model: str | None = None  # for openai and anthropic
    prefer: list[str] = []
    allow_only: list[str] = []
    block: list[str] = []
    results_per_search: int = Field(default=10, ge=1, le=100)
    pages_per_claim: int = Field(default=3, ge=1)
    cache_hours: float = Field(default=24, ge=0)
    timeout_seconds: float = Field(default=30, gt=0, le=3600)
    max_page_mb: float = Field(default=20, gt=0, allow_inf_nan=False)
    max_pdf_pages: int = Field(default=50, ge=1, le=10_000)  # through Firecrawl, which charges for each
    max_redirects: int = Field(default=5, ge=0)
    contact: str = ""
    # None means the public service's own limit, and no limit for a server that the user runs.
    serper_per_minute: float | None = Field(default=None, gt=0)
    firecrawl_per_minute: float | None = Field(default=None, gt=0)
    wiki_per_minute: float | None = Field(default=None, gt=0)
    site_per_minute: float | None = Field(default=None, gt=0)

    @field_validator("prefer", "allow_only", "block", mode="before")
    @classmethod
    def _as_list(cls, value: object) -> object:
        return [] if value is None else [value] if isinstance(value, str) else value

    @field_validator("prefer", "allow_only", "block")
    @classmethod
    def _as_domains(cls, entries: list[str]) -> list[str]:
        return [_domain(entry) for entry in entries]

    @field_validator("contact")
    @classmethod
    def _fits_a_header(cls, contact: str) -> str:
        if not (contact.isascii() and contact.strip().isprintable()):
            raise ValueError("give an email address or a URL, in ASCII and on one line")
        return contact.strip()

    @property
    def max_page_bytes(self) -> int:
        return int(self.max_page_mb * 1_000_000)

    @property
    def user_agent(self) -> str:
        return f"factcrew/0.1 (fact checker{'; ' if self.contact else ''}{self.contact})"

    def permits(self, url: str) -> bool:
        host = host_of(url)
        return not covers(self.block, host) and (not self.allow_only or covers(self.allow_only, host))


def _domain(entry: str) -> str:
    bare = re.sub(r"^(?:https?://)?[*.]*(?:www\.)?", "", entry.strip().lower())
    if domain := host_of(f"http://{bare}"):
        return domain
    raise ValueError(f'"{entry}" is not a domain; write one such as example.com or gov.uk in each entry')
