"""Finds the sources that a draft's references stand for."""

import re
from collections.abc import Mapping
from pathlib import PurePath

from factcrew.handoffs import Reference, path_of
from factcrew.language.words import pieces, terms


def resolve(reference: Reference, titles: Mapping[str, str]) -> list[str]:
    """Among sources by name and title: those that it links to, or else the one that it names best."""
    linked = [source for target in reference.targets for source in titles if is_target(target, source)]
    if linked or not reference.text:
        return linked
    said = f" {' '.join(pieces(reference.text))} "

    def fit(source: str) -> tuple[bool, int, int]:
        path, title = PurePath(source), " ".join(pieces(titles[source]))
        stem = re.findall(r"[^\W\d_]{3,}|\d{4}", path.stem.lower())
        has_file = bool(path.suffix) and f" {' '.join(pieces(path.name))} " in said
        has_title = len(terms(title)) > 1 and f" {title} " in said
        # "okafor-2020.pdf" is Okafor (2020), but "report.pdf" is not every report.
        has_stem = (len(stem) > 1 or said.split()[:1] == stem != []) and all(
            f" {word} " in said for word in stem
        )
        return has_file, len(title) * has_title, len(stem) * has_stem

    best, *others = sorted(((fit(source), source) for source in titles), reverse=True) or [
        ((False, 0, 0), "")
    ]
    return [best[1]] if any(best[0]) and not any(other == best[0] for other, _ in others) else []


def is_target(target: str, source: str) -> bool:
    if "://" in target or "://" in source:
        return target.partition("#")[0].rstrip("/") == source.partition("#")[0].rstrip("/")
    parts = [part for part in PurePath(path_of(target)).parts if part != ".."]
    own = PurePath(source).parts
    return all(one == other for one, other in zip(reversed(parts), reversed(own), strict=False))
