"""Reads what a clause says that a class inherits from."""

import builtins
import re
from collections.abc import Iterator

from factcrew.code.claims.clause import Clause, about, is_exception
from factcrew.code.index import Symbol
from factcrew.handoffs import Probe

_NAME = r"(?:§+|(?-i:[A-Z]\w+))"
_CLASSES = rf"(?:the |both )?{_NAME}(?:,? (?:and )?{_NAME})*(?: class| classes| exceptions?)?"
_EVERY_ERROR = (
    r"(?:all|every|each)(?: of)?(?: (?!these|those|such)\S+){0,2} (?:exception|error)(?:s| class| classes)?"
    r"(?: (?:in|of) (?:the )?\S+)?"
)
_CHILDREN = rf"(?:(?P<every>{_EVERY_ERROR})|(?P<it>it|which)|(?P<named>{_CLASSES}))"
_INHERITS = (
    r"(?:inherits? from|derive[sd]? from|descends? from|subclass(?:es)?|extends?"
    r"|(?:is|are)(?: also| all| both| not)? (?:an? )?(?:subclass(?:es)? of|derived from|kind of|an?(?= §+[.,])))"
)
# The class is the subject of the clause, since "subclass" is a noun as often as a verb.
_FORMS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_CHILDREN}(?: also| all| both| in turn| do(?:es)?(?: not|n['’]t))? (?P<verb>{_INHERITS}) (?:the )?"
        rf"(?:built-?in )?(?P<parent>{_NAME})",
        rf"(?P<parent>{_NAME}) (?P<verb>is) the (?:common )?(?:base|root|parent)(?: class)? (?:of|for) {_CHILDREN}"
        r"(?=\W*$)",
    )
]


def base_probes(clause: Clause) -> Iterator[Probe]:
    found = next((one for form in _FORMS if (one := form.match(clause.plain))), None)
    parent = found and clause.after(found.start("parent"), len(found["parent"]))
    if not found or not parent or not parent.name[0].isupper():
        return
    children = [one for one in _children(clause, found) if one is not parent.symbol]
    # "Extends" is also said of what only adds to something.
    is_class = parent.symbol.kind == "class" if parent.symbol else hasattr(builtins, parent.name)
    for child in children:
        negated = bool(re.search(r"\bnot\b|n['’]t", found[0]))
        probe = about("base", child, parent, negated=negated, refutes=is_class and bool(found["named"]))
        # No one name would mend a claim about several classes.
        yield probe if len(children) == 1 else probe.model_copy(update={"start": probe.end})


def _children(clause: Clause, found: re.Match[str]) -> list[Symbol]:
    code = clause.code
    if found["it"]:
        return [one for one in clause.context[:1] if one.kind == "class"]
    if found["every"]:
        errors = (one for one in code.symbols if is_exception(code, one) and one.name[0] != "_")
        return [one for one in errors if "Warning" not in code.ancestor_names(one)]
    named = (one.symbol for one in clause.mentions if found.start("named") <= one.start < found.end("named"))
    return [one for one in named if one and one.kind == "class"]
