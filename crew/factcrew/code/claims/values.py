"""Pairs the values that a clause states with the defaults and constants that they are values of."""

import re
from collections.abc import Iterator

from factcrew.code.claims.clause import Clause
from factcrew.code.claims.defaults import DEPENDS
from factcrew.code.index import Symbol
from factcrew.code.index.behaviour import body_of
from factcrew.code.index.settings import (
    UNKNOWN,
    Setting,
    constants_used,
    name_words,
    namesakes,
    settings_of,
    unit_named,
)
from factcrew.code.index.stated import Stated, stated_values
from factcrew.handoffs import Probe
from factcrew.language.words import terms

_DEFAULT = (
    r"\bdefault|\bunless\b|out of the box|\b(?:omit|leave|left)\b"
    r"|\bnot (?:given|set|specified)|\bnormally|\bfalls? back"
)
_OVERRIDES = r"\b(?:set(?:ting)?|pass(?:ing)?|use|using|try|raise|lower|change|if|when|with|example|e\.g)\b"
_STATES = r"^\W*(?:(?:constant|attribute|setting|which|that)\W+)?(?:is|are|equals?|holds?|=|stands at|of|\()"
_IS_DEFAULT = r"default(?:s|ing)?(?: value)?(?: to| is| of|:)? (?:an? |just |only )?"
# Only words that still speak of a name may stand between it and its default.
_SAME_NAME = (
    r"(?: (?:keyword |command[- ]line )?(?:argument|parameter|option|flag|setting|attribute))?"
    r"(?: (?:of|in|for|on|to) §+)?"
)
_OPENS = r"\b(?:default(?: value)?(?: of| for)?|by default,?)(?: the)? $"
_CLOSES = r"(?: \w+)? (?:by default|unless \w+)"
# Conditions that say only that the name is not given, which is when any default holds.
_NOT_GIVEN = (
    r"(?:(?:is|are)(?: not|n['’]t) (?:given|set|passed|specified|supplied|provided|used)"
    r"|(?:is|are) (?:omitted|left out|(?:left )?unset|absent|missing))"
)
_WITHOUT = (
    r"(?:without|unless you (?:give|set|pass|specify)|(?:if|when) you (?:omit|leave (?:out|off)|skip"
    r"|do(?: not|n['’]t) (?:give|set|pass|specify|supply|provide|use)))"
)
_IF_UNGIVEN = (
    rf",? (?:(?:if|when) (?:it {_NOT_GIVEN}|omitted|not (?:given|set|specified))|{_WITHOUT} it)(?=\W*$)"
)
_UNGIVEN = re.compile(
    rf"(?i)(?:{_WITHOUT} (?:the |an? )?§+{_SAME_NAME}|(?:if|when) (?:the )?§+{_SAME_NAME} {_NOT_GIVEN}"
    rf"|(?:if|when) (?:you leave (?:the )?§+{_SAME_NAME} (?:out|off|unset)|no §+{_SAME_NAME} is \w+))"
    rf",? (?:then )?(?:it|the|its(?: value)?) (?:will )?(?:{_IS_DEFAULT}|falls? back (?:to|on) )§*"
)
_ALIKE = {
    "max": "maximum most limit limits limited cap capped caps longest largest ceiling exceed",
    "min": "minimum least shortest smallest",
    "timeout": "wait waits",
    "retry": "retries retried attempts tries",
    "ttl": "expire expires expiry lifetime live lives",
    "delay": "pause pauses sleep sleeps",
    "width": "wide wider",
    "height": "tall taller",
    "worker": "threads",
    "length": "len characters long",
    "separator": "sep delimiter",
}
_MEANING = {term: word for word, others in _ALIKE.items() for term in terms(f"{word} {others}")}
_VAGUE = {"max", "min", "size", "count", "num", "number", "limit"}
_MEASURES = {
    "duration": ("milliseconds", "seconds", "minutes", "hours", "days"),
    "data": ("bytes", "KiB", "MiB", "GiB"),
}
_TIMELIKE = re.compile(r"time|ttl|delay|interval|wait|backoff|age|period|window|expir|cooldown|grace", re.I)
_ENOUGH = 1.0
_SUBJECTS_TRIED = 4

Owned = tuple[Symbol, Setting]


def value_probes(clause: Clause) -> Iterator[Probe]:
    values = stated_values(clause.text)
    named = _named_settings(clause)
    taken: set[Stated] = set()
    for at, (start, end, owned) in enumerate(named):
        stop = named[at + 1][0] if at + 1 < len(named) else len(clause.text)
        free = [value for value in values if value not in taken and value.start != start]
        if found := _value_for(clause, owned[1], start, end, stop, free):
            taken.add(found[0])
            probe = _probe(owned, *found)
            probe.any_namesake = not any(owned[0] in (one.symbol, one.owner) for one in clause.mentions)
            yield probe
    if taken or _is_instruction(clause) or re.search(r"(?<![\w-])--[a-z]", clause.text):
        return
    for value in values:
        if value.kind != "name" and (described := _described(clause, value, values)):
            yield _probe(described[0], value, described[1] and not DEPENDS.match(clause.text, value.end))


def default_after(clause: Clause, start: int, end: int, stop: int) -> tuple[Stated, bool] | None:
    """The value that the clause calls the default of the name at `start:end`, and whether it does so plainly."""
    opening = clause.plain[:start].rstrip("§")
    for value in (one for one in stated_values(clause.text) if end < one.start < stop):
        between = clause.plain[end : value.start].strip("§")
        rest = clause.plain[value.end :].lstrip("§")
        if _UNGIVEN.fullmatch(clause.plain, 0, value.start) and "§" not in opening:
            return value, not DEPENDS.match(rest)
        is_plain = re.fullmatch(
            rf"{_SAME_NAME},? (?:which |that |\(|\[)?(?:has a )?{_IS_DEFAULT}", between, re.I
        ) or (
            re.fullmatch(rf"{_SAME_NAME} (?:is|are)(?: set to)? ", between)
            and (re.search(_OPENS, opening, re.I) or re.match(_CLOSES, rest))
        )
        if is_plain or re.search(rf"\b{_IS_DEFAULT}$", between, re.I):
            is_conditional = DEPENDS.match(
                re.sub(rf"(?i)^(?:{_CLOSES}|{_IF_UNGIVEN})", "", rest)
            ) or re.search(r"(?i)\b(?:if|when)\b|^(?:with|on|in|for)\b.*,", opening)
            return value, bool(is_plain) and not is_conditional
    return None


def _probe(owned: Owned, value: Stated, is_certain: bool) -> Probe:
    holder, setting = owned
    return Probe(
        kind="value",
        subject=holder.key,
        name=setting.name,
        stated=value.text,
        start=value.start,
        end=value.end,
        refutes=is_certain,
    )


def _is_instruction(clause: Clause) -> bool:
    """Whether its values are ones that the reader might choose."""
    chooses = clause.find(
        r"\b(?:you (?:can|could|might|may)|if you|try|for (?:example|instance)|e\.g|^(?:set|pass|use)|we)\b"
    )
    return bool((chooses or re.search(r"`[^`]*\w=[^`]+`", clause.text)) and not clause.find(_DEFAULT))


def _with_owners(subjects: list[Symbol]) -> list[Symbol]:
    return list(dict.fromkeys(one for subject in subjects for one in (subject, subject.owner) if one))


def _named_settings(clause: Clause) -> list[tuple[int, int, Owned]]:
    found = []
    holders = _with_owners([*clause.subjects(), *clause.context])
    for mention in clause.mentions:
        symbol = mention.symbol
        if mention.is_call:
            continue
        candidates = [mention.owner] if mention.owner else holders
        owned = [
            (one, own[mention.name])
            for one in candidates
            if mention.name in (own := settings_of(clause.code, one))
        ]
        if not owned and symbol and symbol.kind == "attribute":
            holder = symbol.owner or symbol
            owned = [(holder, settings_of(clause.code, holder)[symbol.name])]
        if not owned and not mention.owner and len(anywhere := _anywhere(clause, mention.name)) == 1:
            owned = anywhere if not clause.subjects() else []
        if owned:
            found.append((mention.start, mention.end, owned[0]))
    return found


def _anywhere(clause: Clause, name: str) -> list[Owned]:
    return [owned for owned in namesakes(clause.code, name) if owned[0].kind == "function"]


def _value_for(
    clause: Clause, setting: Setting, start: int, end: int, stop: int, values: list[Stated]
) -> tuple[Stated, bool] | None:
    """The value that the clause gives a setting that it names, and whether it plainly calls that the default."""
    if (found := default_after(clause, start, end, stop)) and found[0] in values:
        return found if found[0].kind != "name" or _may_be_value(setting, found[0]) else None
    fitting = [value for value in values if value.kind != "name" and _fits(setting, value)]
    following = [value for value in fitting if end <= value.start < stop]
    has_cue = bool(clause.find(_DEFAULT))
    if following and not clause.is_negated(following[0].start):
        between = clause.plain[end + 1 : following[0].start]
        is_chosen = re.search(_OVERRIDES, re.sub(r"is set to", "", clause.plain[: following[0].start]), re.I)
        is_stated = bool(re.match(_STATES, between)) and len(between.split()) <= 4
        if not is_chosen and len(following) == 1 and (is_stated or has_cue or not setting.is_parameter):
            is_subject = re.fullmatch(r"(?i)(?:the )?(?:constant )?§*", clause.plain[:start])
            is_said = re.match(_CLOSES, clause.plain[following[0].end :].lstrip("§"))
            return following[0], bool(is_said) or (is_stated and setting.name.isupper() and bool(is_subject))
    earlier = [value for value in fitting if value.end < start]
    is_gloss = clause.plain[:start].rstrip("§").endswith("(") and (has_cue or not setting.is_parameter)
    return (earlier[-1], len(earlier) == 1) if earlier and is_gloss else None


def _may_be_value(setting: Setting, value: Stated) -> bool:
    return (
        isinstance(setting.effective, str)
        or value.text.rpartition(".")[2] == setting.spelling.rpartition(".")[2]
    )


def _fits(setting: Setting, value: Stated) -> bool:
    own = setting.effective
    if value.kind == "switch":
        return isinstance(own, bool)
    if value.kind != "number":
        return isinstance(own, str) if value.kind == "text" else own is not UNKNOWN
    if isinstance(own, bool) or not isinstance(own, int | float):
        return False
    if value.measure in _MEASURES:
        is_timelike = bool(_TIMELIKE.search(setting.name.replace("page", "")))
        return (
            setting.unit in _MEASURES[value.measure]
            if setting.unit
            else is_timelike == (value.measure == "duration")
        )
    return (
        (not setting.unit and value.measure in ("count", "percent", "ratio"))
        or setting.unit == "percent"
        or (setting.unit == "bytes" and value.measure != "count")
    )


def _meanings(text: str) -> set[str]:
    text = re.sub(r"\b(?:up to|no more than|(?:more|larger|longer) than)\b", "maximum", text.lower())
    text = re.sub(r"\b(?:times? out|gives? up)\b", "timeout", text)
    text = re.sub(r"\b(?:per|each|an?) (page|batch|chunk)\b|\b(page|batch|chunk)e?s of\b", r"\1\2 size", text)
    return {_MEANING.get(term, term) for term in terms(text)} - {"default"}


def _described(clause: Clause, value: Stated, values: list[Stated]) -> tuple[Owned, bool] | None:
    """The one setting that the words around a value describe, and whether they spell out its whole name."""
    at = values.index(value)
    others = [one for one in values if one.kind != "name" and one is not value]
    first = max((one.end for one in others if one.end <= value.start), default=0)
    last = min((one.start for one in others if one.start >= value.end), default=len(clause.text))
    joint = r",|\band\b|\bwith\b"
    left = (
        re.split(joint, clause.plain[first : value.start])[-1]
        if first and at
        else clause.plain[: value.start]
    )
    right = (
        re.split(joint, clause.plain[value.start : last])[0]
        if last < len(clause.text)
        else clause.plain[value.start :]
    )
    right = re.split(r"[:;]|, which\b", right)[0]
    said = _meanings(left + right)
    has_cue = bool(re.search(_DEFAULT, clause.sentence, re.I))
    if (value.kind != "number" and not has_cue) or clause.is_negated(value.start):
        return None
    for group in _groups(clause):
        # A default of 0 mostly means "not set", and is not what an unnamed figure describes.
        fitting = [owned for owned in group if _fits(owned[1], value) and repr(owned[1].effective) != "0"]
        is_alone = len(fitting) == 1 and value.measure in _MEASURES
        scored = sorted(
            ((_score(one[1], said) + 0.5 * is_alone * has_cue, one) for one in fitting),
            key=lambda pair: -pair[0],
        )
        if scored and scored[0][0] >= _ENOUGH:
            best = scored[0]
            rivals = [
                one
                for score, one in scored[1:]
                if score == best[0] and one[1].effective != best[1][1].effective
            ]
            is_spelled = _is_spelled_out(clause, best[1], value, left + right)
            is_tied = has_cue or value.measure in _MEASURES or _name_meanings(best[1][1]) - _VAGUE <= said
            return (best[1], is_spelled) if not rivals and (is_spelled or is_tied) else None
    return None


def _is_spelled_out(clause: Clause, owned: Owned, value: Stated, words: str) -> bool:
    """The whole name is in the words around the value, which speak of a default or, like the name, of a limit."""
    holder, setting = owned
    name, said = _name_meanings(setting), _meanings(words)
    if value.kind == "switch":
        is_said = bool(re.search(r"\b(?:is|are)(?: \w+)? §*$", clause.plain[: value.start]))
        name -= _meanings("use enable")
    else:
        is_said = value.kind == "number" and not re.search(r"[\w/-]$", clause.plain[: value.start])
    # A name written as code is a likelier subject than one that plain words resemble.
    names_another = any(
        (clause.plain[one.start] == "§" or "_" in one.name)
        and one.name != setting.name
        and not one.is_call
        and not (one.symbol and clause.is_actor(one.symbol))
        and not value.start <= one.start < value.end
        for one in clause.mentions
    )
    is_default = bool(re.search(_DEFAULT, words, re.I) or clause.find(r"^by default")) and (
        setting.is_parameter or len(name) > 1 or "DEFAULT" in setting.name
    )
    is_limit = (
        bool(name & said & {"max", "min"})
        and len(name) > 1
        and (clause.names(holder) or (not setting.is_parameter and any(map(clause.names, clause.subjects()))))
    )
    return (
        is_said
        and not names_another
        and bool(name - _VAGUE)
        and name - _VAGUE <= said
        and (is_default or is_limit)
    )


def _name_meanings(setting: Setting) -> set[str]:
    return _meanings(" ".join(word for word in name_words(setting.name).split() if not unit_named(word)))


def _score(setting: Setting, said: set[str]) -> float:
    name = _name_meanings(setting)
    shared = name & said
    telling = len(shared - _VAGUE) + 0.5 * len(shared & _VAGUE)
    whole = 0.5 * (shared == name and bool(name)) - 0.1 * len(name - shared - _VAGUE) * (telling > _ENOUGH)
    return telling + whole + min(1.0, 0.5 * len((_meanings(setting.comment) - name) & said))


def _groups(clause: Clause) -> Iterator[list[Owned]]:
    """Settings, by falling likelihood that the clause is about them."""
    code = clause.code
    for subject in _with_owners(clause.subjects()[:_SUBJECTS_TRIED]):
        own = settings_of(code, subject)
        used = (
            []
            if subject.kind == "class" and body_of(code, subject) is subject
            else constants_used(code, subject)
        )
        spelled = {setting.spelling for setting in own.values()}
        yield [
            *((subject, setting) for setting in own.values()),
            *(
                (one, settings_of(code, one)[one.name])
                for one in dict.fromkeys(used)
                if one.name not in spelled
            ),
        ]
    constants = (
        one for one in code.symbols if one.kind == "attribute" and one.name.isupper() and not one.owner
    )
    yield [(one, settings_of(code, one)[one.name]) for one in constants]
