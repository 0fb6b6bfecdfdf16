"""A file of findings that a person has accepted. It knows them by their words, so edits elsewhere do not matter."""

import os
import re
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from factcrew.documents import decode
from factcrew.errors import InputError
from factcrew.runtime.saving import save
from factcrew.schema import FLAGGED, DocumentReport, Finding, Report, Verdict

_WORD = re.compile(r"\w+(?:[.,]\d+)*|[-−%$€£¥₹]")


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True)

    path: str  # from the baseline's own folder
    text: str
    verdict: Verdict


class _File(BaseModel):
    version: Literal[1]
    accepted: list[Entry]


class Baseline:
    def __init__(self, path: Path, *, may_be_missing: bool = False) -> None:
        self.path = path
        self._entries: list[Entry] = []
        if may_be_missing and not path.exists():
            return
        try:
            self._entries = _File.model_validate_json(decode(path.read_bytes(), str(path))).accepted
        except OSError as error:
            raise InputError(
                f"{path}: cannot read the baseline ({error.strerror}); --update-baseline writes one"
            ) from None
        except ValidationError as error:
            raise InputError(
                f"{path}: not a baseline that this version can read ({error.errors()[0]['msg']}); "
                "mend it, or delete it and run with --update-baseline"
            ) from None

    def apply(self, report: Report) -> list[str]:
        """Marks the accepted findings, and warns of entries that no longer match one."""
        unused = Counter(self._entries)
        for document in report.documents:
            for finding in document.findings:
                if unused[entry := self._entry(document, finding)] > 0:
                    unused[entry] -= 1
                    finding.accepted = True
            path = self._relative(document.path)
            sentences = [list(group) for _, group in groupby(document.findings, lambda one: one.sentence)]
            for entry in [entry for entry in +unused if entry.path == path]:
                owners = [own for sentence in sentences if (own := _recut(entry, sentence))]
                # Words that stand in more flagged sentences than were accepted may be those of a new error.
                for own in owners if len(owners) <= unused[entry] else ():
                    unused[entry] -= 1
                    for finding in own:
                        finding.accepted = True
        complete = self._complete(report)
        warnings = []
        for entry in unused.elements():
            if entry.path in complete or not (self.path.parent / entry.path).exists():
                warnings.append(
                    f'{self.path}: unused entry for {entry.path}, "{entry.text}"; --update-baseline removes it'
                )
                complete.get(entry.path, report.documents[0]).warnings.append(warnings[-1])
        return warnings

    def update(self, report: Report, *, strict: bool) -> int:
        """Accepts the findings that would fail the run. Entries of drafts that were not wholly checked stay."""
        complete = self._complete(report)
        kept = [
            one
            for one in self._entries
            if one.path not in complete and (self.path.parent / one.path).exists()
        ]
        new = [
            self._entry(document, finding)
            for document in complete.values()
            for finding in document.findings
            if finding.flagged
            or (
                finding.verdict == "unverifiable"
                and (strict or self._entry(document, finding) in self._entries)
            )
        ]
        self._entries = sorted(kept + new, key=lambda entry: entry.path)
        try:
            save(
                self.path, f"{_File(version=1, accepted=self._entries).model_dump_json(indent=2)}\n".encode()
            )
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot write the baseline ({error.strerror}); free some space or name a writable file"
            ) from None
        return len(self._entries)

    def _complete(self, report: Report) -> dict[str, DocumentReport]:
        return {
            self._relative(document.path): document
            for document in report.documents
            if not document.error and all(finding.verdict != "unchecked" for finding in document.findings)
        }

    def _entry(self, document: DocumentReport, finding: Finding) -> Entry:
        return Entry(path=self._relative(document.path), text=_text(finding), verdict=finding.verdict)

    def _relative(self, path: str) -> str:
        return Path(os.path.relpath(path, self.path.parent)).as_posix()


def _text(finding: Finding) -> str:
    # A cell alone, "12", could be any row's.
    text = finding.sentence if finding.span and " | " in finding.sentence else ""
    own = " ".join((finding.span.text if finding.span else finding.claim).split())
    return f"{text}: {own}" if text not in ("", own) else own


def _recut(entry: Entry, sentence: list[Finding]) -> list[Finding]:
    """The findings still to accept on an entry's words, which another release or model may cut or flag otherwise."""
    same = [finding for finding in sentence if _text(finding) == entry.text]
    return [
        one
        for one in same[:1] or _on_words(entry.text, sentence)
        if not one.accepted and (one.verdict == entry.verdict or (one.flagged and entry.verdict in FLAGGED))
    ]


def _on_words(text: str, sentence: list[Finding]) -> list[Finding]:
    """The findings that share these words among them, where the words first stand in their sentence."""
    words = [
        (word, finding) for finding in sentence if finding.span for word in _WORD.findall(finding.span.text)
    ]
    wanted = _WORD.findall(text)
    stretches = (words[at : at + len(wanted)] for at in range(len(words)))
    return next(
        ([one for _, one in stretch] for stretch in stretches if [word for word, _ in stretch] == wanted), []
    )
