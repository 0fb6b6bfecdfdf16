"""What one task hands to the next: plain data that survives JSON."""

from factcrew.handoffs.claims import DraftClaim, FullRuling, Proof, Reference, Rival, path_of
from factcrew.handoffs.outputs import ClaimList, Dossier, Research
from factcrew.handoffs.passages import CODE, TRUSTED, Excerpt, Passage
from factcrew.handoffs.probes import NAMING_KINDS, CodeFact, Probe, ProbeKind

__all__ = [
    "CODE",
    "NAMING_KINDS",
    "TRUSTED",
    "ClaimList",
    "CodeFact",
    "Dossier",
    "DraftClaim",
    "Excerpt",
    "FullRuling",
    "Passage",
    "Probe",
    "ProbeKind",
    "Proof",
    "Reference",
    "Research",
    "Rival",
    "path_of",
]
