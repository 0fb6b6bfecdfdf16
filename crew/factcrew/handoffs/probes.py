"""What a claim says about code, and what the code has there."""

import re
from typing import Literal

from pydantic import BaseModel

ProbeKind = Literal[
    "member",
    "parameter",
    "value",
    "trait",
    "base",
    "raises",
    "returns",
    "variable",
    "version",
    "requirement",
    "option",
    "option_default",
]


NAMING_KINDS: tuple[ProbeKind, ...] = ("member", "parameter", "base")


class Probe(BaseModel):
    """One thing that a claim says about code. `stated` stands at `start:end` of the claim's span."""

    kind: ProbeKind
    subject: str = ""  # the key of a module, class, function or constant
    name: str = ""  # the parameter, constant or requirement concerned
    stated: str
    start: int = 0
    end: int = 0
    negated: bool = False
    decides: bool = True  # otherwise it can show the claim wrong, but not right
    refutes: bool = True  # otherwise what it points at is a guess, which cannot show the claim wrong
    any_namesake: bool = False  # the text leaves open whose value it is, so another class may be meant
    conditions: list[str] = []  # the words that say when it holds, nearest first
    others: list[str] = []  # the names listed beside it
    in_docstring: bool = False
    is_code: bool = False  # `stated` is in backticks, so it is a value and not a description of one


class CodeFact(BaseModel):
    """What the code has where a probe points. Without quotes it has nothing to say."""

    label: str = ""
    names: list[str] = []  # the names that are there, or the values as literals
    complete: bool = False  # so what is not among `names` is wrong
    spelling: str = ""
    unit: str = ""
    instead: str = ""
    namesakes: list[str] = []  # the values of other settings that the claim might mean
    choices: list[str] = []  # all that an option may be set to
    quotes: list[tuple[str, int, str]] = []  # (file, line, text)

    def is_quoted(self, name: str) -> bool:
        """An option may be spelled as the parameter that it is made from."""
        spelled = "[-_]".join(map(re.escape, re.split("[-_]", name.lstrip("-"))))
        return any(re.search(rf"(?<!\w){spelled}(?!\w)", text) for _, _, text in self.quotes)
