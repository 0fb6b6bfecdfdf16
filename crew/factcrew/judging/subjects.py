"""Sets aside evidence about something else: a look-alike product or person, or another plan."""

import re
from collections.abc import Iterator
from dataclasses import replace

from factcrew.handoff import DraftClaim
from factcrew.judging.premises import Premise
from factcrew.language.figures import find_figures
from factcrew.language.names import extends, find_names, look_alike, parts_of, same_name
from factcrew.language.words import coverage, pieces, terms

Parts = tuple[str, ...]


def on_subject(claim: DraftClaim, premises: list[Premise]) -> list[Premise]:
    # Where a source has a heading or row for X itself, "X Something" is another thing.
    labelled = {
        name for premise in premises for level in _levels(premise)[not premise.fact :] for name in level
    }
    kept = [_own_part(claim, premise) for premise in premises if not about_another(claim, premise, labelled)]
    # Where a source has a section on the subject, its sections on other named things are not about it.
    own = [parts_of(name) for name in (*claim.subjects, *(name.text for name in find_names(claim.claim)))]
    sections = {premise: _section(premise) for premise in kept}
    covered = {premise.hit.passage.source for premise, name in sections.items() if name in own}
    kept = [
        premise
        for premise, name in sections.items()
        if premise.hit.passage.source not in covered
        or not name
        or any(same_name(name, one) for one in own)
        or coverage(claim.subjects[0] if claim.subjects else claim.entity, premise.text) == 1
    ]
    if claim.scope:
        # "Student plan" must not be judged by a passage on the "Standard plan" if one on it exists.
        shares = {premise: coverage(claim.scope, _with_header(premise)) for premise in kept}
        kept = [premise for premise in kept if max(shares.values()) < 1 or shares[premise] in (0, 1)]
    return kept


def _section(premise: Premise) -> Parts:
    """The name that the premise's heading consists of, if it is one."""
    passage = premise.hit.passage
    heading = passage.headings[-1] if passage.headings and not passage.record else ""
    is_name = heading != passage.title and any(name.text == heading for name in find_names(heading))
    return parts_of(heading) if is_name else ()


def _own_part(claim: DraftClaim, premise: Premise) -> Premise:
    """Of "X closes on 1 May; X Plus, on 9 June", only the part about the claim's subject."""
    opening, colon, listed = premise.text.rpartition(": ") if ";" in premise.text else ("", "", premise.text)
    parts = re.split(r"; |, (?:while|whereas) ", listed)
    if len(parts) < 2 or premise.fact:
        return premise
    kept = [part for part in parts if not about_another(claim, Premise(premise.hit, part, ""))]
    return replace(premise, text=opening + colon + "; ".join(kept)) if 0 < len(kept) < len(parts) else premise


def _with_header(premise: Premise) -> str:
    return " ".join([premise.worded(), *(header for header, _ in premise.hit.excerpt.cells[:1])])


def _levels(premise: Premise) -> list[list[Parts]]:
    """The names in the premise itself, then in what surrounds it, nearest first."""
    fact, passage = premise.fact, premise.hit.passage
    own = f"{fact.owner or fact.attribute}; {fact.value}" if fact else premise.text
    around = (passage.term(premise.hit.index), *reversed([passage.title, *passage.headings]))
    texts = [own, premise.lead, *around]
    return [list(dict.fromkeys(map(parts_of, _names(text)))) for text in texts]


def _names(text: str) -> Iterator[str]:
    # With "the" in front, a name that is also an ordinary word is seen even where it opens the sentence.
    for name in find_names(text) + find_names(f"the {text}"):
        yield name.text
        short = name.text.partition(" of ")[0]
        if " " in short:
            yield short  # The "Orm Museum of Industry" is also the "Orm Museum".


def about_another(claim: DraftClaim, premise: Premise, labelled: set[Parts] | None = None) -> bool:
    """Whether the nearest mention of a name like the claim's subject is of a look-alike."""
    stated = [name.parts for name in find_names(claim.claim)]
    implied = [
        name
        for name in map(parts_of, claim.subjects)
        # A short form in the claim, "the Regulation", stands for the draft's full name.
        if not any(look_alike(name, own) or extends(own, name) or set(name) <= set(own) for own in stated)
    ]
    levels, own_words = _levels(premise), {word for name in stated + implied for word in name}
    for name in stated + implied:
        is_known = any(set(known) <= set(name) and known[-1] == name[-1] for known in labelled or () if known)
        for depth, level in enumerate(levels):
            rivals = [
                found
                for found in level
                if look_alike(name, found)
                or (is_known and extends(found, name) and not own_words.issuperset(found))
            ]
            if any(same_name(name, found) and found not in rivals for found in level):
                break
            if rivals and not any(
                set(rival) <= set(other) and not look_alike(rival, other)
                for rival in rivals
                for other in stated + implied
            ):
                if (
                    name in implied
                    and depth == 0
                    and not _shares_its_core(name, rivals)
                    and name[-1] not in pieces(claim.wording)
                ):
                    continue
                if depth or not _is_the_point(claim, name):
                    return True
                break
    return False


def _shares_its_core(name: Parts, rivals: list[Parts]) -> bool:
    """A sentence may well name another bank or tunnel in passing; a sibling edition is what misleads."""
    return any(rival[0] in name or name[-1] in rival[:-1] or len(rival) == 1 for rival in rivals)


def _is_the_point(claim: DraftClaim, name: Parts) -> bool:
    """In "X needs Python 3.9" the name is what the claim asserts, so a look-alike of it is a rival value."""
    names = find_names(claim.wording)
    has_other_figure = any(figure.kind != "label" for figure in find_figures(claim.wording))
    is_last = bool(names) and names[-1].parts == name and len(terms(claim.wording[: names[-1].start])) > 1
    return is_last and not has_other_figure


def lacks_its_names(claim: DraftClaim, premise: Premise) -> bool:
    """Whether the premise has none of a name that the claim gives, while speaking of other names."""
    leading = {word for subject in claim.subjects for word in parts_of(subject)}
    text = claim.written or claim.wording
    whole = " ".join(
        [
            premise.worded(),
            *(part.text for part in premise.hit.passage.excerpts[: premise.hit.index] if not part.cells),
        ]
    )
    missing = [
        name
        for name in find_names(text)
        if not coverage(name.text, whole) and not leading.intersection(name.parts)
    ]
    others = [
        name
        for name in find_names(premise.text)
        if not coverage(name.text, claim.wording) and not leading.intersection(name.parts)
    ]
    return any(len(name.parts) > 1 for name in missing) and any(len(name.parts) > 1 for name in others)
