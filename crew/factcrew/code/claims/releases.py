"""Reads what a clause says about the project's version, its Python and its requirements."""

import re
from collections.abc import Iterator

from factcrew.code.claims.clause import Clause
from factcrew.code.index.stated import INLINE_CODE
from factcrew.handoffs import Probe

_NUMBER = r"v?(?P<number>\d+(?:\.\d+)*)"
_NEEDS = (
    r"\b(?:needs?|requires?|required|requirements?|depends?|dependenc\w+|minimum|at least|oldest"
    r"|built on|relies|pulls in)\b"
)
_OPEN_ENDED = r"\+|,? (?:or|and) (?:newer|later|above|higher|up|greater)| onwards?| upwards?"
_CURRENT = (
    r"\b(?:current|latest|newest|describes?|documents?|covers?|this is|written for|applies to|now at)\b"
)


def release_probes(clause: Clause) -> Iterator[Probe]:
    project = clause.code.project
    text = clause.text.replace("`", " ")
    for name in ["Python", *project.requirements, *project.optional]:
        spelled = re.escape(name).replace(r"\-", "[-_.]")
        found = re.search(
            rf"(?i)(?<![\w-]){spelled}\W*?(?: version| is| of at least)? *(?P<sign>>=|≥)? *{_NUMBER}", text
        )
        if found and (
            found["sign"]
            or clause.find(_NEEDS)
            or re.match(_OPEN_ENDED, text[found.end() :].replace("  ", " "))
        ):
            if (
                not clause.find(r"\b(?:on|with|under|for) python\b.*,|\b(?:not|if)\b|n['’]t")
                and found["number"] != "3"
            ):
                yield _of_project(clause, _version(name, found), found.start())
        elif (
            found
            and name == "Python"
            and (verb := clause.find(r"\b(?:supports?|runs? on|works? (?:on|with))\b"))
        ):
            for one in re.finditer(r"(?P<number>\b[23]\.\d+)", text):
                probe = _version(name, one)
                probe.conditions, probe.negated = ["allowed"], clause.is_negated(verb.start())
                probe.refutes = probe.decides = _is_about_project(clause, verb.start())
                yield probe
    if clause.find(_CURRENT) and not clause.find(r"\b(?:released|came|followed|since|added)\b"):
        names = "|".join(map(re.escape, [*sorted(project.names), "version", "release"]))
        if found := re.search(
            rf"(?i)(?<!python )\b(?:{names})(?: (?:of +\S+ +)?is)? +(?=v?\d+\.\d){_NUMBER}", text
        ):
            probe = _version("", found)
            # "The current schema version" is not the project's, and "2.1 or newer" is not today's.
            lead = rf"(?i){_CURRENT}(?: (?:is|stable|the|{names}))* *$"
            is_led = re.search(lead, text[: found.start()]) or re.match(
                rf"(?i) +is the {_CURRENT}", text[found.end() :]
            )
            probe.refutes = bool(is_led) and not re.match(_OPEN_ENDED, text[found.end() :])
            yield probe
    yield from _requirements(clause)


def _is_about_project(clause: Clause, at: int) -> bool:
    """Whether the words up to `at` have the project, the reader or nothing as their subject."""
    names = "|".join(map(re.escape, sorted(clause.code.project.names))) or "it"
    before = clause.text[:at].replace("`", "")
    if before.startswith("which"):
        before = f"{clause.before.replace('`', '')} {before}"
    today = clause.code.project.version.value.split(".") if clause.code.project.version else ["0"]
    series = "|".join(re.escape(".".join(today[:length])) for length in (1, 2, 3))
    project = rf"(?<![\w-])(?:{names})(?:['’]s| v?(?:{series}))?,?(?: which)?"
    subject = rf"(?:{project}|^[^\w(]*(?:you(?:['’]ll| will)?|it|(?:the|this) (?:package|library|project))?)"
    verb = rf"(?:(?:{_NEEDS}|supports?|runs?|works?|on|with|also|only|currently|now|is|version|supported|the|of)[ :]*)*"
    return bool(re.search(rf"(?i){subject} ?{verb}(?:Python [\d.+]+,? (?:and )?)?$", before))


def _of_project(clause: Clause, probe: Probe, at: int) -> Probe:
    probe.decides = _is_about_project(clause, at)
    # An extra may be the one for tests, which says nothing of what users need.
    probe.refutes = probe.decides and probe.name in ("Python", *clause.code.project.requirements)
    rest = re.sub(rf"{_OPEN_ENDED}|is required", "", clause.text[probe.end :])
    # Asking for more than the manifest does may be advice, or be said of the server that a client is named for.
    if probe.name != "Python" or (re.match(r"[ `]*\w", rest) and not rest.lstrip("` ").startswith("and")):
        probe.conditions = ["some use"]
    return probe


def _version(name: str, found: re.Match[str]) -> Probe:
    return Probe(
        kind="version",
        name=name,
        stated=found["number"],
        start=found.start("number"),
        end=found.end("number"),
    )


def _requirements(clause: Clause) -> Iterator[Probe]:
    verb = clause.find(r"\bdepends? on\b|\bdependenc(?:y is|ies are)\b|\bpulls in\b")
    if verb and not clause.find(r"\b(?:optional\w*|extras?)\b"):
        is_about_code = any(one.symbol and one.symbol.kind != "module" for one in clause.mentions)
        for code in INLINE_CODE.finditer(clause.text, verb.end()) if not is_about_code else ():
            if name := re.match(r"[A-Za-z][\w.-]*", code["code"]):
                start = code.start("code")
                negated = clause.is_negated(verb.start())
                between = clause.plain[verb.end() : code.start()]
                is_listed = bool(re.fullmatch(r"(?:[§,:\s]|\b(?:and|only|just|the)\b)*", between))
                yield Probe(
                    kind="requirement",
                    stated=name[0],
                    start=start,
                    end=start + name.end(),
                    negated=negated,
                    refutes=is_listed and _is_about_project(clause, verb.start()),
                    decides=not negated,
                )
