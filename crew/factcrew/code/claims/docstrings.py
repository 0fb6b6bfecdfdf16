"""The claims that a Python file's docstrings make about its own code."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator

from factcrew.code.claims.defaults import CUE, DEPENDS, ENDS_A_VALUE
from factcrew.code.claims.examples import Examples, Use
from factcrew.code.claims.fields import Field, read_fields
from factcrew.code.claims.helps import help_uses
from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.settings import UNKNOWN, Setting, settings_of
from factcrew.code.index.signatures import Signature, signature
from factcrew.code.index.stated import literal, stated_values
from factcrew.code.index.symbols import Function, SourceFile, own_nodes
from factcrew.handoffs import DraftClaim, Probe
from factcrew.schema import Span

_SESSION = re.compile(r"(?m)^[ \t]*>>>.*(?:\n[ \t]*\S.*)*")


def docstring_claims(code: Codebase, module: Symbol) -> list[DraftClaim]:
    found = [(symbol, use) for symbol in module.walk() for use in _uses(code, symbol)]
    found += [(module, use) for use in help_uses(code, module)]
    found.sort(key=lambda pair: pair[1].start)
    return [_claim(number, symbol, use) for number, (symbol, use) in enumerate(found, 1)]


def _claim(number: int, symbol: Symbol, use: Use) -> DraftClaim:
    span = _span(symbol.file, use.start, use.end)
    moved = {"start": use.probe.start - use.start, "end": use.probe.end - use.start, "in_docstring": True}
    return DraftClaim(
        id=f"c{number}",
        claim=use.claim,
        claim_type="api",
        entity=symbol.label,
        query=f"{symbol.label} {use.probe.name.rpartition(':')[2] or use.probe.stated}",
        span=span,
        sentence=" ".join(span.text.split()),
        probes=[use.probe.model_copy(update=moved)],
        code_only=True,
    )


def _span(file: SourceFile, start: int, end: int) -> Span:
    line = bisect_right(file.starts, start)
    return Span(
        text=file.text[start:end], start=start, end=end, line=line, column=start - file.starts[line - 1] + 1
    )


def _uses(code: Codebase, symbol: Symbol) -> Iterator[Use]:
    if not symbol.docstring:
        return
    first, last = symbol.file.extent(symbol.docstring)
    raw = symbol.file.text[first:last]
    opening = len(raw) - len(re.sub(r"""^\w*(?:"{3}|'{3}|["'])""", "", raw))
    text = raw[opening : -3 if raw.endswith(('"""', "'''")) else -1]
    # An example that is never run may use any name for a variable of its own.
    examples = Examples(code, None if "+SKIP" in text else symbol.module)
    for session in _SESSION.finditer(text):
        yield from (_moved(use, first + opening + session.start()) for use in examples.read(session[0]))
    if symbol.kind != "module":
        fields = read_fields(text)
        for field in fields:
            others = [one.name for one in fields if one.role == field.role and one.name != field.name]
            read = _parameter if field.role == "parameter" else _raises
            yield from (_moved(use, first + opening) for use in read(code, symbol, field, text, others))


def _moved(use: Use, by: int) -> Use:
    probe = use.probe.model_copy(update={"start": use.probe.start + by, "end": use.probe.end + by})
    return Use(use.start + by, use.end + by, use.claim, probe)


def _entry(field: Field, text: str, claim: str, probe: Probe) -> Use:
    probe.start, probe.end = field.at, field.at + len(field.name)
    return Use(
        field.start, field.start + len(text[field.start : field.end].splitlines()[0].rstrip()), claim, probe
    )


def _raises(code: Codebase, symbol: Symbol, field: Field, text: str, others: list[str]) -> Iterator[Use]:
    if (
        field.name.lstrip("_")[:1].isupper()
        and re.search("[a-z]", field.name)
        and field.name not in ("None", "If")
    ):
        condition = text[field.at + len(field.name) : field.end]
        probe = Probe(
            kind="raises", subject=symbol.key, stated=field.name, others=others, conditions=[condition]
        )
        yield _entry(field, text, f"`{symbol.label}` raises `{field.name}`.", probe)


def _parameter(code: Codebase, symbol: Symbol, field: Field, text: str, others: list[str]) -> Iterator[Use]:
    taken = signature(code, symbol)
    if field.name not in taken.parameters and _is_excused(code, symbol, taken, field.name):
        return
    probe = Probe(kind="parameter", subject=symbol.key, stated=field.name, others=others)
    exists = _entry(field, text, f"`{symbol.label}` has a parameter `{field.name}`.", probe)
    setting = settings_of(code, symbol).get(field.name) if field.name in taken.parameters else None
    if setting and (place := _stated_default(text, field, setting)):
        start, end = place
        probe = Probe(
            kind="value", subject=symbol.key, name=field.name, stated=text[start:end], start=start, end=end
        )
        yield Use(
            field.start, field.end, f"`{field.name}` of `{symbol.label}` defaults to {probe.stated}.", probe
        )
    else:
        yield exists


def _is_excused(code: Codebase, symbol: Symbol, taken: Signature, name: str) -> bool:
    """Whether a documented name that is not in the signature may still be rightly documented."""
    if taken.is_open or taken.starred or name in ("self", "cls", "None"):
        return True
    if symbol.kind == "class":
        # Classes often list their attributes under this heading, or how their instances are called.
        call = symbol.members.get("__call__")
        is_attribute = any({name, f"_{name}"} & cls.members.keys() for cls in code.lineage(symbol))
        has_no_constructor = taken.holder.kind == "class" and not taken.parameters
        return is_attribute or has_no_constructor or bool(call and name in signature(code, call).parameters)
    inner = (node for node in own_nodes(symbol.node) if isinstance(node, Function))
    return any(isinstance(one, ast.arg) and one.arg == name for node in inner for one in ast.walk(node.args))


def _stated_default(text: str, field: Field, setting: Setting) -> tuple[int, int] | None:
    """Where the entry gives one plain value as the default."""
    cues = list(CUE.finditer(text, field.at + len(field.name), field.end))
    if not cues or not setting.spelling:
        return None
    rest = text[cues[0].end() : field.end]
    value = next(iter(stated_values(rest[:200])), None)
    if not value or rest[: value.start].strip("`*"):
        return None
    start, end = value.start, value.end
    number = re.match(r"-?\d[\d_]*(?:\.\d+)?e-?\d+|-?\d+(?:_\d+)+|0[xo][\da-fA-F]+", rest[start:])
    end = start + number.end() if number else end
    if not ENDS_A_VALUE.match(rest, end) or DEPENDS.match(rest, end) or "\\" in rest[start:end]:
        return None
    if rest[start:end] == field.name:
        return None
    is_name = (
        value.kind == "name" and rest[start:end].rpartition(".")[2] == setting.spelling.rpartition(".")[2]
    )
    if not is_name and (
        setting.value is UNKNOWN or (value.kind == "name" and not isinstance(setting.value, str))
    ):
        return None
    # The docstring of a None default usually explains what None comes to mean.
    if setting.value is None and literal(rest[start:end]) not in (None, setting.fallback):
        return None
    return cues[0].end() + start, cues[0].end() + end
