"""Recognises a page that only asks for something: it makes a demand, and states nothing else."""

import re

from factcrew.documents import Document

_LONGEST_WALL = 300  # words
_DEMANDS = {
    "JavaScript": r"(?:enable|turn on|activate|allow|requires?|needs?|without|supports?)\b.{0,40}\b(?:javascript|js)"
    r"|javascript\b.{0,40}\b(?:required|disabled|enabled|needed|off|not available|unavailable)"
    r"|browser\b.{0,20}\b(?:not|no longer) supported|^loading\W*$",
    "a CAPTCHA": r"(?:re|h)?captcha|(?:you are|you['’]re|are you|i['’]m|i am) (?:not )?(?:a )?(?:human|robot|bot)"
    r"|(?:checking|verifying)\b.{0,30}\b(?:browser|connection)|unusual (?:traffic|activity)"
    r"|security check|access denied|just a moment",
    "a subscription": r"subscribe|subscribers?|subscription|members[ -]only|free articles?",
    "a sign-in": r"(?:sign|log)(?:ged|ed)?[ -]?(?:in|on)|(?:create|need) an? (?:free )?account|register to"
    r"|authentication required",
}
_ASKS = {what: re.compile(rf"\b(?:{words})(?!\w)", re.IGNORECASE) for what, words in _DEMANDS.items()}
_ABOUT_ACCESS = re.compile(
    r"\b(?:browsers?|cookies?|passwords?|usernames?|javascript|ad ?blocker|unlimited|cancel any ?time|trial"
    r"|(?:ray|request|reference|incident) id|ip address|bots?|automated|rights reserved|privacy policy"
    r"|terms of (?:use|service)|please|sorry|th(?:is|e) (?:page|site|website|app|article|story|content|process"
    r"|request|check)|a (?:few seconds|moment))\b|©",
    re.IGNORECASE,
)
_CHATTER = re.compile(r"\b(?:you|your|we|our|us)\b|\?$", re.IGNORECASE)
_INSISTS = re.compile(
    r"^(?:sign |log ?[io]n |subscribe |create |register |enable |turn |complete |solve |verify|checking )"
    r"|\b(?:requir\w+|needs?|needed|must|only|[a-z]+abled|reserved|exclusive\w*|detected|denied|available"
    r"|to (?:continue|keep|proceed|read|view|see|access|unlock))\b",
    re.IGNORECASE,
)


def demand(document: Document) -> str | None:
    """What the page asks for in place of its content, if it does."""
    if sum(block.text.count(" ") + 1 for block in document.blocks) > _LONGEST_WALL:
        return None
    lines = [document.title]
    for block in document.blocks:
        sentences = re.split(r"(?<=[.!?])\s+", block.text)
        if block.kind == "row" and not _asked(block.text):
            return None
        if block.kind != "heading" and any(map(_states_something, sentences)):
            return None
        lines += sentences
    return next(filter(None, map(_asked, lines)), None)


def _asked(line: str) -> str | None:
    return next((what for what, pattern in _ASKS.items() if pattern.search(line)), None)


def _states_something(sentence: str) -> bool:
    if _ABOUT_ACCESS.search(sentence):
        return False
    words, has_figure = len(sentence.split()), bool(re.search(r"\d", sentence))
    is_whole, is_chatter = sentence.rstrip("\"”’')").endswith("."), bool(_CHATTER.search(sentence))
    if _asked(sentence):
        # A page may be about subscriptions or sign-ins without demanding one.
        return is_whole and words >= 6 and not is_chatter and not _INSISTS.search(sentence)
    return words >= 3 if has_figure else words >= (4 if is_whole else 10) and not is_chatter
