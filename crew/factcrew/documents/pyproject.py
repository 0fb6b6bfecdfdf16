"""pyproject.toml. It has no blocks of prose: `factcrew.code.index` reads its tables."""

import tomllib

from factcrew.documents.model import Document


def read(text: str, name: str) -> Document:
    document = Document(name, "pyproject", text, [])
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        document.warnings.append(f"{name}: not read as TOML ({error}); fix the syntax")
    return document
