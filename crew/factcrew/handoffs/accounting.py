"""What a task or guardrail between two stages may change. It cannot lose a claim, nor add evidence."""

import re

from factcrew.handoffs.claims import DraftClaim
from factcrew.handoffs.outputs import ClaimList, Dossier, Research
from factcrew.handoffs.passages import Passage

_WORDING = {"claim", "claim_type", "entity", "query"}
_DIGITS = re.compile(r"\d+")


def with_changed_claims(own: ClaimList, changed: ClaimList, by: str) -> ClaimList:
    """Claims may be reworded or added. One that is left out stays, to be reported as unchecked."""
    theirs: dict[str, DraftClaim] = {}
    for claim in changed.claims:
        while claim.id in theirs:
            claim = claim.model_copy(update={"id": f"{claim.id}+"})
        theirs[claim.id] = claim
    claims, warnings = [], list(own.warnings)
    for claim in own.claims:
        if not (new := theirs.pop(claim.id, None)):
            claim = claim.model_copy(update={"failure": f"{by} left it out", "probes": [], "proofs": []})
        elif set(_DIGITS.findall(claim.claim)) - set(_DIGITS.findall(new.claim)):
            # A model that corrects the claim would have the wrong draft pass.
            warnings.append(f"{by} changed a figure of {claim.id}, so that claim is checked as it was")
        else:
            if new.claim != claim.claim:
                warnings.append(
                    f"{by} reworded claims, so their verdicts are on its words and not the author's"
                )
            claim = _reworded(claim, new)
        claims.append(claim)
    added = [DraftClaim(**claim.model_dump(include={"id", *_WORDING})) for claim in theirs.values()]
    return own.model_copy(update={"claims": [*claims, *added], "warnings": warnings})


def _reworded(own: DraftClaim, theirs: DraftClaim) -> DraftClaim:
    wording = {name: getattr(theirs, name) for name in _WORDING & theirs.model_fields_set}
    # Other words are no longer a phrase of the author's sentence.
    return own.model_copy(
        update=wording | ({} if theirs.claim == own.claim else {"statement": "", "offset": 0})
    )


def with_changed_evidence(own: Research, changed: Research, by: str) -> Research:
    """Passages may be dropped or put in another order. Only those that the researcher found are kept."""
    theirs = {dossier.claim.id: dossier.passages for dossier in changed.dossiers}
    found = {_words(passage): passage for dossier in own.dossiers for passage in dossier.passages}
    dossiers = []
    for dossier in own.dossiers:
        if (passages := theirs.get(dossier.claim.id)) is None:
            reason = f"{by} left it out"
            dossiers.append(
                Dossier(claim=dossier.claim.model_copy(update={"failure": reason}), failure=reason)
            )
            continue
        known = found | {_words(passage): passage for passage in dossier.passages}
        kept = [known[words] for words in map(_words, passages) if words in known]
        forged = (
            f"{by} added or changed a passage, which is then in no source"
            if len(kept) < len(passages)
            else None
        )
        dossiers.append(dossier.model_copy(update={"passages": kept, "failure": dossier.failure or forged}))
    return own.model_copy(update={"dossiers": dossiers})


def _words(passage: Passage) -> tuple[str, ...]:
    return passage.source, passage.part, *(excerpt.quote for excerpt in passage.excerpts)
