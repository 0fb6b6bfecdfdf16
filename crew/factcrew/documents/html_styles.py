"""The styles that change what a page says: text that is struck out or raised."""

import re

from factcrew.documents.html_tree import Element

STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,80}?line-through", re.IGNORECASE)
_SUPER = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CLASS = re.compile(r"([a-z]*)\.([\w-]+)")


def apply_classes(root: Element) -> None:
    """Copies these styles from the page's plain class rules, as word processors export them, to the elements."""
    styles: dict[tuple[str, str], str] = {}
    for sheet in root.find("style"):
        depth = 0  # rules inside an at-rule hold only at times
        for rule in _COMMENT.sub("", sheet.text).split("}"):
            *selectors, body = rule.split("{")
            found = STRUCK.search(body) or _SUPER.search(body)
            if found and len(selectors) == 1 and not depth:
                for selector in selectors[0].rpartition(";")[2].split(","):
                    if match := _CLASS.fullmatch(selector.strip()):
                        styles[match[1], match[2]] = found[0]
            depth = max(depth + len(selectors) - 1, 0)
    for element in root.walk() if styles else ():
        if isinstance(element, Element):
            for name in element.get("class").split():
                if style := styles.get(("", name)) or styles.get((element.tag, name)):
                    element.attributes["style"] = f"{element.get('style')};{style}"
