"""What one task hands to the next: plain data that survives JSON."""

from factcrew.handoffs.claims import DraftClaim, FullRuling, Proof, Reference, Rival, path_of
from factcrew.handoffs.outputs import ChapterNotes, ClaimList, Dossier, Handoff, Research
from factcrew.handoffs.passages import CODE, TRUSTED, Excerpt, Passage
from factcrew.handoffs.probes import NAMING_KINDS, CodeFact, Probe, ProbeKind

__all__ = [
    "CODE",
    "NAMING_KINDS",
    "TRUSTED",
    "ChapterNotes",
    "ClaimList",
    "CodeFact",
    "Dossier",
    "DraftClaim",
    "Excerpt",
    "FullRuling",
    "Handoff",
    "Passage",
    "Probe",
    "ProbeKind",
    "Proof",
    "Reference",
    "Research",
    "Rival",
    "path_of",
]
