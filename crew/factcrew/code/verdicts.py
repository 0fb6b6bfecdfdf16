"""Rules on what the code settles exactly, without a model."""

import re
from pathlib import PurePath

from factcrew.checks.fixes import own_words
from factcrew.code.values import Comparison, compare_value, compare_version, mentions_value
from factcrew.handoffs import NAMING_KINDS, CodeFact, Dossier, DraftClaim, Passage, Probe
from factcrew.language.words import terms
from factcrew.schema import Evidence, Ruling, Stance

UNSETTLED = Ruling(
    verdict="unverifiable", confidence=0.6, action="HEDGE", reasoning="Reading the code does not settle this."
)

_CONFIDENCE = {"raises": 0.85, "returns": 0.85, "trait": 0.85}
_EXACT = 0.97
_HISTORY = re.compile(r"change|history|release|news|\d\.\d", re.I)
# How the code agrees, and how it differs.
_WORDING = {
    "member": ("`{label}` has `{stated}`", "`{label}` has no `{stated}`"),
    "parameter": ("`{label}` takes `{stated}`", "`{label}` has no parameter `{stated}`"),
    "base": ("`{label}` inherits from `{stated}`", "`{label}` does not inherit from `{stated}`"),
    "raises": ("`{label}` raises `{stated}`", "`{label}` {spelling} there, not `{stated}`"),
    "returns": ("`{label}` returns `{stated}`", "`{label}` {spelling} there, not `{stated}`"),
    "variable": ("{label} reads `{stated}`", "{label} does not read `{stated}`"),
    "requirement": ("{label} requires `{stated}`", "{label} does not require `{stated}`"),
    "option": ("{label} has `{stated}`", "{label} has no option `{stated}`"),
    "trait": ("`{label}` is {stated}", "`{label}` is not {stated}"),
    "removes": ("`{label}` removes an item", "`{label}` only reads, and removes nothing"),
}


def rule_on_code(dossier: Dossier) -> Ruling | None:
    """None unless the code contradicts a part of the claim or bears out all of it."""
    probes = dossier.claim.probes
    compared = [
        (probe, fact, _compare(probe, fact)) for probe, fact in zip(probes, dossier.facts, strict=False)
    ]
    wrong = [(probe, fact, result) for probe, fact, result in compared if result and not result.agrees]
    if proven := [one for one in wrong if one[0].refutes]:
        return _against(dossier, proven)
    if any(probe.decides or probe.kind in NAMING_KINDS for probe, _, _ in wrong):
        return None
    deciding = [(fact, result) for probe, fact, result in compared if probe.decides]
    if not deciding or not all(result for _, result in deciding):
        return None
    return Ruling(
        verdict="supported",
        confidence=min(_CONFIDENCE.get(probe.kind, _EXACT) for probe in probes),
        action="KEEP",
        reasoning=" ".join(_said(fact, result) for fact, result in deciding[:3] if result),
        evidence=_cited([fact for fact, _ in deciding], "supports"),
    )


def _compare(probe: Probe, fact: CodeFact) -> Comparison | None:
    if not fact.quotes:
        return None
    if probe.kind in ("value", "option_default"):
        return compare_value(probe, fact)
    if probe.kind == "version":
        return compare_version(probe, fact)
    is_there = probe.stated in fact.names
    if not is_there and not fact.complete:
        return None
    wording = _WORDING["removes" if (probe.kind, probe.stated) == ("trait", "removes") else probe.kind]
    reason = wording[not is_there].format(label=fact.label, stated=probe.stated, spelling=fact.spelling)
    if is_there or probe.negated or probe.kind == "trait":
        return Comparison(is_there != probe.negated, reason)
    instead = fact.instead if probe.start < probe.end and fact.is_quoted(fact.instead) else ""
    return Comparison(
        False, f"{reason}; did you mean `{instead}`?" if instead and not fact.spelling else reason, instead
    )


def _against(dossier: Dossier, wrong: list[tuple[Probe, CodeFact, Comparison]]) -> Ruling:
    suggestion = _corrected(dossier.claim, wrong)
    ruling = Ruling(
        verdict="contradicted",
        confidence=_CONFIDENCE.get(wrong[0][0].kind, _EXACT),
        action="REPLACE" if suggestion else "REMOVE",
        suggested_text=suggestion,
        reasoning=" ".join(_said(fact, result) for _, fact, result in wrong[:3]),
        evidence=_cited([fact for _, fact, _ in wrong], "contradicts"),
    )
    if once := _once_true(wrong[0][0], dossier.history):
        ruling.verdict, ruling.action = "outdated", "REPLACE"
        ruling.reasoning += f" The claim matches older text in {PurePath(once.source).name}."
        ruling.evidence.append(once)
    return ruling


def _corrected(claim: DraftClaim, wrong: list[tuple[Probe, CodeFact, Comparison]]) -> str | None:
    text = own_words(claim)
    edits = {(probe.start, probe.end): result.instead for probe, _, result in wrong}
    if not all(instead and 0 <= start < end <= len(text) for (start, end), instead in edits.items()):
        return None
    for (start, end), instead in sorted(edits.items(), reverse=True):
        text = text[:start] + instead + text[end:]
    return text


def _once_true(probe: Probe, history: list[Passage]) -> Evidence | None:
    """Where dated or versioned prose gives the same thing the value that the claim gives it."""
    subject = probe.subject.rpartition(":")[2].rpartition(".")[2]
    names = [set(terms(name.replace("_", " "))) for name in (probe.name.rpartition(":")[2], subject) if name]
    for passage in history:
        if passage.date or _HISTORY.search(f"{PurePath(passage.source).name} {passage.context}"):
            for index, excerpt in enumerate(passage.excerpts):
                words = set(terms(excerpt.text.replace("_", " ").replace(".", " ")))
                is_about = not names or any(name and name <= words for name in names)
                if is_about and mentions_value(
                    probe, f"{excerpt.text} {passage.context if not names else ''}"
                ):
                    return passage.cite(index, "supports")
    return None


def _said(fact: CodeFact, result: Comparison) -> str:
    place = f"{PurePath(fact.quotes[0][0]).name}:{fact.quotes[0][1]}"
    return f"In {place}, {result.reason}" + ("" if result.reason.endswith("?") else ".")


def _cited(facts: list[CodeFact], stance: Stance) -> list[Evidence]:
    quotes = dict.fromkeys(quote for fact in facts for quote in fact.quotes)
    return [Evidence(source=source, line=line, stance=stance, quote=text) for source, line, text in quotes][
        :6
    ]
