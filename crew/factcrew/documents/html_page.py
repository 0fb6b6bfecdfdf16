"""What an HTML page says about itself, and which of its parts are furniture."""

import json
import re
from collections.abc import Iterator

from factcrew.documents.dates import iso_date
from factcrew.documents.html_styles import STRUCK
from factcrew.documents.html_tree import Element, Text
from factcrew.documents.inline import plain
from factcrew.documents.outline import STRUCK_OUT

BOX = "a box beside the text"
_NAVIGATION, _FOOTER, _CONTROL = (
    "a navigation menu",
    "the page's header or footer",
    "a button or a form field",
)
_COOKIES, _DIALOG = "a cookie notice", "a pop-up"

_NEVER_SEEN = {
    *("script", "style", "template", "noscript", "title", "canvas", "iframe", "object", "audio", "video"),
    *("rt", "rp", "annotation"),
}
_TAGS = {
    **{"nav": _NAVIGATION, "footer": _FOOTER, "menu": BOX, "dialog": _DIALOG, "svg": "part of a drawing"},
    **dict.fromkeys(("button", "select", "textarea"), _CONTROL),
    **dict.fromkeys(("del", "s", "strike"), STRUCK_OUT),
}
_ROLES = {
    **dict.fromkeys(("navigation", "menu", "menubar", "search"), _NAVIGATION),
    **dict.fromkeys(("banner", "contentinfo"), _FOOTER),
    **dict.fromkeys(("dialog", "alertdialog"), _DIALOG),
}
_STRUCK_CLASSES = {"line-through", "text-decoration-line-through"}  # Tailwind's and Bootstrap's
_WHOLE_PAGE = ("html", "body", "main", "article")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_ASKS_CONSENT = re.compile(r"\b(?:accept|agree|decline|reject|got it|use[sd]? cookies)\b", re.IGNORECASE)
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|page|main|top|global)[-_]?)?"
    r"(?:nav|navbar|navigation|breadcrumbs?|toc|(?P<box>menu|sidebar)|(?P<footer>footer))"
    r"|(?P<cookies>(?:.*[-_])?(?:cookies?|consent|gdpr)[-_]?(?:banner|bar|notice|popup|consent|dialog|modal).*)"
    r"|(?P<advert>ads?|advert(?:isement)?)|(?P<newsletter>newsletter)|(?P<unseen>sr-only|visually-hidden)"
    r"|(?:social[-_])?share|skip[-_]link|headerlink|mw-editsection|navbox|navheader|navfooter"
)
_NAMED = {
    **{"box": BOX, "newsletter": BOX, "footer": _FOOTER, "cookies": _COOKIES},
    **{"advert": "an advertisement", "unseen": "meant for screen readers"},
}
_DATE_NAMES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dcterms.issued", "dc.date.issued", "dcterms.date", "dc.date", "pubdate", "publish_date", "date"),
)


def is_furniture(element: Element) -> bool:
    return is_unseen(element) or bool(kind_of_furniture(element))


def is_unseen(element: Element) -> bool:
    if element.tag in _NEVER_SEEN:
        return True
    if not element.attributes or element.tag in _WHOLE_PAGE:
        return False
    return "hidden" in element.attributes or bool(_HIDDEN.search(element.get("style")))


def kind_of_furniture(element: Element) -> str:
    """Why a visible element is no part of the page's text, or "" if it is."""
    if element.tag in _TAGS:
        return _TAGS[element.tag]
    if not element.attributes or element.tag in _WHOLE_PAGE:
        return ""
    if STRUCK.search(element.get("style")) or _STRUCK_CLASSES.intersection(element.get("class").split()):
        return STRUCK_OUT
    if element.get("aria-hidden") == "true":
        return "marked as decoration"
    if element.get("role") in _ROLES:
        return _ROLES[element.get("role")]
    names = element.get("class").lower().split()
    # On a section or a heading, the id is made from the author's words.
    if element.tag in ("div", "ul", "aside") and "section" not in names:
        names.append(element.get("id").lower())
    if {"cookie", "cookies", "consent"}.intersection(names) and _ASKS_CONSENT.search(element.text):
        return _COOKIES
    named = next(filter(None, (_FURNITURE_NAME.fullmatch(name[:100]) for name in names)), None)
    if not named or any(element.find("main", "article", "h1")):
        return ""
    return _NAMED.get(named.lastgroup or "", _NAVIGATION)


def is_box(element: Element) -> bool:
    """Whether this is furniture with words of its own. A "menu" may list dishes as well as links."""
    if is_unseen(element) or kind_of_furniture(element) != BOX:
        return False
    linked = sum(sum(map(str.isalnum, link.text)) for link in element.find("a"))
    return sum(map(str.isalnum, element.text)) > linked


def page_title(root: Element) -> str:
    drawn = {title for svg in root.find("svg") for title in svg.find("title")}
    return next((plain(title.text) for title in root.find("title") if title not in drawn), "")


def page_date(root: Element) -> str | None:
    stated: dict[str, str] = {}
    for element in root.find("meta", "time", "script"):
        if element.get("type") == "application/ld+json":
            source = "".join(child.raw for child in element.children if isinstance(child, Text))
            if published := _date_published(source):
                stated.setdefault("datepublished", published)
        else:
            key = element.get("property") or element.get("name") or element.get("itemprop")
            key = "pubdate" if "pubdate" in element.attributes else key.lower()
            stated.setdefault(key, element.get("content") or element.get("datetime"))
    return next((date for key in _DATE_NAMES if (date := iso_date(stated.get(key)))), None)


def _date_published(source: str) -> str | None:
    try:
        nodes = [json.loads(source)]
    except (ValueError, RecursionError):
        return None
    for node in nodes:
        if isinstance(node, dict) and "datePublished" in node:
            return str(node["datePublished"])
        if isinstance(node, dict):
            nodes += [node.get("@graph"), node.get("mainEntity")]
        elif isinstance(node, list):
            nodes += node
    return None


def parts(element: Element, wrappers: tuple[str, ...]) -> Iterator[Element | Text]:
    """The children that a visitor sees, looking through `wrappers`."""
    for child in element.children:
        if isinstance(child, Element) and is_furniture(child):
            continue
        if isinstance(child, Element) and child.tag in wrappers:
            yield from parts(child, wrappers)
        else:
            yield child
