"""Looks up what the code has where a probe points. It compares nothing and gives no verdict."""

import ast
import builtins
import re
from collections.abc import Callable
from difflib import get_close_matches

from packaging.utils import canonicalize_name

from factcrew.code.index import behaviour
from factcrew.code.index.codebase import Codebase
from factcrew.code.index.commands import option_default_fact, option_fact
from factcrew.code.index.listings import listing, with_nearest
from factcrew.code.index.outcomes import outcome_fact
from factcrew.code.index.settings import UNKNOWN, namesakes, preset, settings_of
from factcrew.code.index.signatures import signature
from factcrew.code.index.symbols import FOREIGN, Symbol
from factcrew.handoffs import CodeFact, Probe


def look_up(code: Codebase, probe: Probe) -> CodeFact:
    if probe.kind in ("option", "option_default"):
        return (option_fact if probe.kind == "option" else option_default_fact)(code, probe)
    return _LOOKUPS[probe.kind](code, probe, code.at(probe.subject) if probe.subject else FOREIGN)


def _member(code: Codebase, probe: Probe, owner: Symbol) -> CodeFact:
    if found := code.member(owner, probe.stated):
        found = owner.members.get(probe.stated, found) if found is FOREIGN or not found.file.text else found
        if found is FOREIGN:
            return CodeFact()
        return listing(owner.label, [probe.stated], [found.quote()], complete=True)
    scopes = code.lineage(owner) if owner.kind == "class" else [owner]
    places = {name: one.quote() for scope in scopes for name, one in scope.members.items() if name[0] != "_"}
    return with_nearest(listing(owner.label, places, [owner.quote()], complete=True), probe.stated, places)


def _parameter(code: Codebase, probe: Probe, function: Symbol) -> CodeFact:
    found = signature(code, function)
    own = found.parameters.get(probe.stated)
    quote = own.holder.file.quote(own.line) if own else found.holder.quote()
    names = [name for name in (*found.parameters, *found.starred) if name not in probe.others]
    fact = listing(function.label, names, [quote], complete=not found.is_open)
    if probe.in_docstring and len(names) == 1 and found.parameters.keys() >= set(probe.others):
        fact.instead = names[0]  # the only parameter left undocumented
    places = {
        name: one.holder.file.quote(one.line) for name, one in found.parameters.items() if name in names
    }
    return with_nearest(fact, probe.stated, places)


def _value(code: Codebase, probe: Probe, holder: Symbol) -> CodeFact:
    setting = settings_of(code, holder)[probe.name]
    if setting.value is None and setting.fallback is UNKNOWN and not probe.in_docstring:
        setting = preset(code, holder, setting)
    others = namesakes(code, probe.name) if probe.any_namesake else []
    values = [repr(value) for value in (setting.value, setting.fallback) if value is not UNKNOWN]
    return CodeFact(
        label=f"the default of `{probe.name}` in `{holder.label}`"
        if setting.is_parameter
        else f"`{probe.name}`",
        names=values,
        spelling=setting.spelling,
        unit=setting.unit,
        quotes=list(setting.quotes),
        complete=setting.effective is not UNKNOWN and not (setting.value is None and probe.in_docstring),
        namesakes=[repr(one.effective) for _, one in others if one.effective is not UNKNOWN],
    )


def _trait(code: Codebase, probe: Probe, symbol: Symbol) -> CodeFact:
    if probe.stated == "removes":
        removed = behaviour.removal(symbol)
        body = symbol.file.quote(symbol.line, getattr(symbol.node, "end_lineno", None))
        is_clear = bool(removed) or behaviour.only_reads(code, symbol)
        return listing(symbol.label, ["removes"] * bool(removed), [removed or body], complete=is_clear)
    if probe.stated == "async":
        is_async = isinstance(symbol.node, ast.AsyncFunctionDef)
        is_plain = not symbol.decorators and not re.search(
            r"Await|Corou|Future|async", ast.unparse(symbol.node)
        )
        return listing(symbol.label, ["async"] * is_async, [symbol.quote()], complete=is_plain)
    found = signature(code, symbol)
    parameter = found.parameters[probe.name]
    traits = ["keyword-only"] * parameter.keyword_only + ["required"] * (parameter.default is None)
    # A body may insist on an argument whose default is None.
    is_clear = probe.stated != "required" or ast.unparse(parameter.default or ast.Pass()) != "None"
    return listing(probe.name, traits, [found.holder.quote()], complete=is_clear)


def _base(code: Codebase, probe: Probe, cls: Symbol) -> CodeFact:
    is_known = all(hasattr(builtins, name) for name in code.foreign_bases(cls))
    fact = listing(cls.label, code.ancestor_names(cls), [cls.quote()], complete=is_known)
    fact.instead = (
        bases[0][0]
        if len(bases := code.bases(cls)) == 1
        and (bases[0][1] is not FOREIGN or hasattr(builtins, bases[0][0]))
        else ""
    )
    return fact


def _variable(code: Codebase, probe: Probe, subject: Symbol) -> CodeFact:
    read = {
        name: quote
        for module in code.modules
        for name, quote in behaviour.variables_read(code, module).items()
    }
    if probe.stated in read:
        return listing("the code", [probe.stated], [read[probe.stated]], complete=True)
    own = behaviour.variables_read(code, subject) or read
    prefix, _, rest = probe.stated.partition("_")
    # A dependency or a build script may read it, so only a slip for one that the code does read is an error.
    is_near = prefix.lower() in code.project.names and any(
        name.startswith(prefix) and get_close_matches(rest, [name.partition("_")[2]]) for name in read
    )
    is_ours = is_near or (own is not read and len(own) == 1)
    # Click and pydantic make names of their own from a prefix.
    spelled = rf"[\"']{probe.stated}[\"']|env(?:var)?_prefix"
    is_spelled = any(re.search(spelled, module.file.text) for module in code.modules)
    fact = listing(
        "the code", own, list(own.values())[:3], complete=is_ours and "" not in read and not is_spelled
    )
    fact.instead = next(iter(own)) if len(own) == 1 else ""
    return with_nearest(fact, probe.stated, own)


def _version(code: Codebase, probe: Probe, _: Symbol) -> CodeFact:
    project = code.project
    named = {"": project.version, "python": project.python} | project.optional | project.requirements
    if not (found := named.get(canonicalize_name(probe.name))):
        return CodeFact()
    label = f"the requirement on {probe.name}" if probe.name else "the version"
    return CodeFact(label=label, spelling=found.value, quotes=[found.quote], complete=True)


def _requirement(code: Codebase, probe: Probe, _: Symbol) -> CodeFact:
    project, name = code.project, canonicalize_name(probe.stated)
    if found := project.requirements.get(name):
        return listing("the project", [probe.stated], [found.quote], complete=True)
    is_clear = bool(project.listing) and name not in project.optional
    places = {name: one.quote for name, one in project.requirements.items()}
    fact = listing("the project", places, filter(None, [project.listing]), complete=is_clear)
    return with_nearest(fact, probe.stated, places)


_LOOKUPS: dict[str, Callable[[Codebase, Probe, Symbol], CodeFact]] = {
    "member": _member,
    "parameter": _parameter,
    "value": _value,
    "trait": _trait,
    "base": _base,
    "raises": outcome_fact,
    "returns": outcome_fact,
    "variable": _variable,
    "version": _version,
    "requirement": _requirement,
}
