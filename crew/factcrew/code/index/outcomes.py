"""Finds how a function ends under the condition that a claim describes."""

import ast
import builtins

from factcrew.code.index.behaviour import Ending, body_of, endings, is_transparent
from factcrew.code.index.codebase import Codebase, builtin_ancestors
from factcrew.code.index.settings import name_words
from factcrew.code.index.symbols import Symbol, own_nodes
from factcrew.handoffs import CodeFact, Probe
from factcrew.language.words import terms

_ALIKE = {
    "large": "larger bigger big longer long exceed exceeds over oversized above beyond greater",
    "missing": "unknown absent exist found unregistered nonexistent",
    "empty": "nothing blank",
    "full": "reaches capacity",
    "already": "duplicate twice taken",
    "less": "below smaller under fewer shorter",
}
_MEANING = {term: word for word, others in _ALIKE.items() for term in terms(f"{word} {others}")}
_IDLE = set(terms("raise raises raised return returns error exception call calling called none given pass"))


def outcome_fact(code: Codebase, probe: Probe, subject: Symbol) -> CodeFact:
    function = body_of(code, subject)
    found = [ending for ending in endings(code, function) if ending.name or ending.raises]
    raises = probe.kind == "raises"
    agreeing = [one for one in found if one.raises == raises and _is_a(code, one.name, probe.stated)]
    rivals = [one for one in found if one.name and one not in agreeing and not _is_listed(code, one, probe)]
    if probe.in_docstring:
        rivals = [one for one in rivals if one.raises and one.is_direct and not agreeing]
    elif not raises:
        rivals = [one for one in rivals if one.is_direct]
    rival = _better_fit(probe, subject, rivals, agreeing)
    if agreeing and not rival:
        best = max(agreeing, key=lambda one: _fit(probe.conditions[0], one, probe, subject))
        return CodeFact(label=subject.label, names=[probe.stated], quotes=[best.quote], complete=True)
    is_described = bool(rival and rival.is_direct and subject.kind == "function")
    thrown = [one for one in rivals if one.raises]
    if not rival and raises and thrown and _cannot_raise(code, function, probe.stated, found):
        rival = thrown[0]
    if not rival or (probe.in_docstring and _may_pass_through(code, function, probe.stated, found)):
        return CodeFact()
    if raises and not probe.in_docstring and not is_described and _may_come_out(code, subject, probe.stated):
        return CodeFact()
    return CodeFact(
        label=subject.label,
        quotes=[rival.quote],
        complete=True,
        instead=rival.name if rival.raises == raises else "",
        spelling=f"{'raises' if rival.raises else 'returns'} `{rival.name}`",
    )


def _is_a(code: Codebase, name: str, ancestor: str) -> bool:
    own = [
        one
        for cls in code.named(name)
        if cls.kind == "class"
        for one in (cls.name, *code.ancestor_names(cls))
    ]
    ancestor = "OSError" if ancestor in ("IOError", "EnvironmentError") else ancestor
    return ancestor in (name, *own, *builtin_ancestors(name))


def _is_listed(code: Codebase, ending: Ending, probe: Probe) -> bool:
    return any(_is_a(code, ending.name, other) for other in probe.others)


def _meanings(text: str) -> set[str]:
    return {_MEANING.get(term, term) for term in terms(name_words(text))} - _IDLE


def _fit(condition: str, ending: Ending, probe: Probe, subject: Symbol) -> int:
    said = _meanings(condition.replace(probe.stated, "")) - _meanings(subject.label)
    return len(said & _meanings(f"{ending.condition} {ending.message} {ending.name}"))


def _better_fit(probe: Probe, subject: Symbol, rivals: list[Ending], agreeing: list[Ending]) -> Ending | None:
    """The other ending whose condition the claim describes better than that of any that agrees with it."""
    for condition in probe.conditions:
        best_own = max((_fit(condition, one, probe, subject) for one in agreeing), default=0)
        fits = {one: _fit(condition, one, probe, subject) for one in rivals if one.condition}
        best = max(fits, key=lambda one: fits[one], default=None)
        if best and fits[best] > best_own:
            return best
        if best_own:
            break
    return None


def _cannot_raise(code: Codebase, function: Symbol, name: str, found: list[Ending]) -> bool:
    return not _may_pass_through(code, function, name, found) and (
        is_transparent(code, function) or not hasattr(builtins, name)
    )


def _may_come_out(code: Codebase, subject: Symbol, name: str) -> bool:
    """A guide speaks of all that a call may end in, and of a class's methods as of the class."""
    methods = [one for cls in code.lineage(subject) for one in cls.members.values() if one.kind == "function"]
    functions = methods if subject.kind == "class" else [subject]
    if any(_is_a(code, one.name, name) for function in functions for one in endings(code, function)):
        return True
    return not all(is_transparent(code, function) for function in functions)


def _may_pass_through(code: Codebase, function: Symbol, name: str, found: list[Ending]) -> bool:
    """Whether the exception could come out of the function without a `raise` that names it."""
    if any(one.raises and one.name in ("", "NotImplementedError") for one in found):
        return True
    nodes = list(own_nodes(function.node))
    if name in ("KeyError", "IndexError", "LookupError") and not any(
        isinstance(one, ast.Compare) for one in nodes
    ):
        return any(isinstance(one, ast.Subscript) for one in nodes)
    if is_transparent(code, function):
        return False
    if not code.named(name):
        return name not in ("ValueError", "TypeError", "RuntimeError", "KeyError")
    return any(f"raise {name}" in module.file.text for module in code.modules)
