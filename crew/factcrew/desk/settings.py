"""How the desk is set up. These come from the command line alone, never from a request."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path

MAX_SOURCE_FILES = 100
MAX_DRAFT_CHARACTERS = 1_000_000
MAX_SELECTED_CHARACTERS = 3000


@dataclass(frozen=True)
class DeskSettings:
    host: str = "127.0.0.1"
    port: int = 8000
    require_tokens: bool = False
    no_worker: bool = False
    ask_google: bool = False
    max_upload_mb: int = 25
    max_queue: int = 100
    runs: int = 4
    drain_seconds: int = 600
    lost_seconds: int = 15
    probe_file: Path | None = None
    quiet: bool = False


def is_loopback(host: str) -> bool:
    """By its spelling alone: another name may lead here today and elsewhere tomorrow."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
