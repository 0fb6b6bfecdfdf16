"""Reads what a clause of prose says about code."""

import builtins
import re
from collections.abc import Iterator
from keyword import iskeyword

from factcrew.code.claims.bases import base_probes
from factcrew.code.claims.clause import Clause, about, is_exception
from factcrew.code.claims.mentions import Mention
from factcrew.code.claims.options import option_probes
from factcrew.code.claims.parameters import parameter_probes
from factcrew.code.claims.releases import release_probes
from factcrew.code.claims.values import value_probes
from factcrew.code.index import Symbol
from factcrew.code.index.signatures import signature
from factcrew.code.index.stated import stated_values
from factcrew.handoffs import Probe

# Today's code says nothing about the past or the future.
_OTHER_TIME = re.compile(
    r"\b(?:used to|previously|formerly|originally|no longer|deprecated|renamed|(?:was|were|been|be|\d) (?:removed|added)"
    r"|(?:before|until|prior to) (?:version |v)?\d+\.\d|(?:future|next|older|earlier) (?:versions?|releases?)|planned)\b",
    re.I,
)


def read_clause(clause: Clause) -> list[Probe]:
    """The probes' offsets are in the clause's text."""
    if _OTHER_TIME.search(clause.sentence):
        return []
    readers = (
        _members,
        parameter_probes,
        option_probes,
        value_probes,
        _raises,
        _returns,
        base_probes,
        _variables,
        _traits,
        release_probes,
    )
    probes = [probe for read in readers for probe in read(clause)]
    figures = [value for value in stated_values(clause.text) if value.kind == "number"]
    last = max((probe.end for probe in probes), default=0)
    says_more = re.search(r" (?:and|but) (?!§|(?:newer|later|above|higher|up)\b)", clause.plain[last:])
    if says_more or any(
        not any(one.start < value.end and value.start < one.end for one in probes) for value in figures
    ):
        for probe in probes:
            probe.decides = False
    return probes


def _members(clause: Clause) -> Iterator[Probe]:
    offers = clause.find(r"\b(?:has|have|provides?|offers?|exposes?|exports?|there is)\b")
    is_all = bool(offers) and len(clause.plain.replace("§", "").split()) <= 9
    for mention in clause.mentions:
        owner = mention.owner
        is_method = re.match(r"§* (?:method|property|attribute)", clause.plain[mention.end :])
        if (
            not owner
            and offers
            and offers.end() < mention.start
            and (is_method or (mention.is_call and is_all))
        ):
            owner = next((one for one in clause.subjects(offers.start())[:1] if one.kind == "class"), None)
            owner = owner or next(
                (one.symbol for one in clause.mentions if one.symbol and one.symbol.kind == "class"), None
            )
        is_file_name = owner and owner.kind == "module" and not mention.is_call and mention.name.islower()
        if owner and not is_file_name and not clause.find(r"\b(?:no|not|never)\b|n['’]t"):
            yield about(
                "member",
                owner,
                mention,
                decides=is_all and bool(offers and offers.end() < mention.start),
                refutes=_could_only_be_a_member(clause, owner, mention),
            )


def _could_only_be_a_member(clause: Clause, owner: Symbol, mention: Mention) -> bool:
    """Prose names owners loosely, so short of a full import path the name must be one that nothing has."""
    singular = clause.code.named(mention.name[:-1]) if mention.name.endswith("s") else []
    if any(one.kind == "class" for one in singular):
        return False
    path = re.search(r"[\w.]*$", clause.text[: mention.start])
    if mention.owner and path and path[0].count(".") > 1 and clause.code.module(path[0].partition(".")[0]):
        return True
    earlier = (
        one
        for one in clause.mentions
        if one.start < mention.start and not re.match(r"§*['’]s", clause.plain[one.end :])
    )
    is_written = any(one.symbol is owner and clause.plain[one.start] == "§" for one in earlier)
    is_unknown = not clause.code.knows(mention.name) and not iskeyword(mention.name)
    return is_unknown and (is_written or bool(mention.owner))


def _is_exception(clause: Clause, mention: Mention) -> bool:
    if mention.symbol:
        return is_exception(clause.code, mention.symbol)
    built_in = getattr(builtins, mention.name, None)
    return mention.name.endswith(("Error", "Exception")) or (
        isinstance(built_in, type) and issubclass(built_in, BaseException)
    )


def _conditions(clause: Clause) -> list[str]:
    points_back = clause.find(r"\b(?:anything|otherwise|that|this|those|them|one|ones|beyond)\b")
    return [clause.text, *([clause.before] if points_back else [])]


def _is_the_doer(clause: Clause, subject: Symbol, verb: re.Match[str]) -> bool:
    """What is first named after the verb may be the remedy: "raises `E`; use `f()`"."""
    own = next((one for one in clause.mentions if one.symbol is subject), None)
    if own and own.start > verb.start():
        return bool(re.search(r"\b(?:by|from) (?:the )?§*$", clause.plain[: own.start]))
    return clause.names(subject) and bool(own or verb[0].endswith(("s", "with")))


def _raises(clause: Clause) -> Iterator[Probe]:
    verb = clause.find(
        r"\b(?:rais(?:es?|ed|ing)|throws?|thrown"
        r"|(?:fails?|rejected|refused|rejects .*|refuses .*) with|you(?:'ll| will)? get|results? in"
        r"|produces?|causes?|triggers?|leads? to)\b"
    )
    if not verb or clause.is_negated(verb.start()):
        return
    thrown = [one for one in clause.mentions if _is_exception(clause, one)]
    thrown = [
        one
        for one in thrown
        if not re.search(
            r"(?:subclass of|from|instead of|rather than|not) (?:an? )?§*$", clause.plain[: one.start]
        )
    ]
    for subject in clause.subjects(verb.start())[:1]:
        for at, mention in enumerate(thrown):
            stop = thrown[at + 1].start if at + 1 < len(thrown) else None
            conditions = _conditions(clause) if len(thrown) == 1 else [clause.text[mention.end : stop]]
            others = [one.name for one in clause.mentions if one is not mention and one.name[0].isupper()]
            yield about(
                "raises",
                subject,
                mention,
                conditions=conditions,
                others=others,
                refutes=_is_the_doer(clause, subject, verb),
            )


def _returns(clause: Clause) -> Iterator[Probe]:
    verb = clause.find(r"\b(?:returns?|returning|gives?(?: back| you)?|get(?: back)?) §?")
    if verb and not clause.is_negated(verb.start()) and clause.find(r"\b(?:if|when|for|on|once)\b"):
        value = re.match(r"None|True|False", clause.text[verb.end() :])
        for subject in clause.subjects(verb.start())[:1] if value else ():
            if value and subject.kind == "function":
                mention = Mention(verb.end(), verb.end() + value.end(), value[0])
                yield about(
                    "returns",
                    subject,
                    mention,
                    conditions=[clause.text],
                    refutes=_is_the_doer(clause, subject, verb),
                )


def _variables(clause: Clause) -> Iterator[Probe]:
    if clause.find(r"\benviron|\benv\b") and not clause.find(
        r"\b(?:not|never|ignore[sd]?)\b (?!set|given|pass)"
    ):
        for mention in clause.mentions:
            if mention.name.isupper() and not mention.symbol:
                yield about("variable", next(filter(clause.names, clause.subjects()), None), mention)


def _follows_a_name(clause: Clause, verb: re.Match[str]) -> bool:
    return bool(re.search(r"[§)](?: (?!and|or|to)\S+){0,2} $", clause.plain[: verb.start()]))


def _traits(clause: Clause) -> Iterator[Probe]:
    if not (subjects := clause.subjects()):
        return
    subject, key = subjects[0], subjects[0].key
    own = [one for one in clause.mentions if one.symbol is subject]
    if subject.kind == "function" and own:
        is_certain = any(one.owner for one in own) or len(clause.code.named(subject.name)) == 1
        if verb := clause.find(
            r"\b(?:remov(?:es?|ing)|delet(?:es?|ing)|consum(?:es?|ing)|discards?|(leaves) .* (?:in|on))\b"
        ):
            negated = clause.is_negated(verb.start()) or bool(verb[1])
            yield Probe(
                kind="trait",
                subject=key,
                stated="removes",
                negated=negated,
                decides=negated,
                refutes=is_certain and _follows_a_name(clause, verb),
            )
        if verb := clause.find(
            r"\bis (not )?(?:an? )?(?:coroutine|async(?:hronous)?|(synchronous))\b|must be awaited"
        ):
            yield Probe(
                kind="trait",
                subject=key,
                stated="async",
                negated=bool(verb[1]) != bool(verb[2]),
                refutes=is_certain and _follows_a_name(clause, verb),
            )
    trait = clause.find(
        r"\b(?:is|are) (not )?(?:an? )?(keyword-only|required|mandatory|optional)\b(?! (?:if|when|unless|for|only))"
    )
    for mention in clause.mentions if trait else ():
        if (
            trait
            and mention.end < trait.start()
            and mention.name in signature(clause.code, subject).parameters
        ):
            stated = "keyword-only" if trait[2] == "keyword-only" else "required"
            negated = bool(trait[1]) != (trait[2] == "optional")
            yield Probe(
                kind="trait",
                subject=key,
                name=mention.name,
                stated=stated,
                negated=negated,
                refutes=clause.names(subject) and _follows_a_name(clause, trait),
            )
