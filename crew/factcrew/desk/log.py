"""The desk's log, on standard error. It names runs, and never quotes a draft."""

import logging

log = logging.getLogger("factcrew.desk")


def start_logging() -> None:
    if not log.handlers:
        log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
