"""Prints what `check --estimate` has worked out."""

from factcrew.pipeline.estimate import Estimate, Range
from factcrew.reports.common import one_line, plural


def write(estimate: Estimate, *, as_json: bool) -> str:
    if as_json:
        return estimate.model_dump_json(indent=2) + "\n"
    models = ", ".join(dict.fromkeys(estimate.models.values()))
    lines = [
        one_line(
            f"{plural(estimate.drafts, 'draft')}, {estimate.words:,} words, with {models}. Nothing was sent."
        ),
        "",
        f"{'':18}{'expected':>12}{'low':>12}{'high':>12}",
        *(
            f"{name.replace('_', ' ').capitalize():18}{one.expected:12,}{one.low:12,}{one.high:12,}"
            for name, one in estimate
            if isinstance(one, Range)
        ),
        "",
        "Low: only sentences with figures are claims, and the first search settles each. High: many claims, and no",
        "search settles any. A model that reasons uses more completion tokens; what a cache answers costs nothing.",
        *(f"note: {one_line(note)}" for note in estimate.notes),
    ]
    return "\n".join(lines) + "\n"
