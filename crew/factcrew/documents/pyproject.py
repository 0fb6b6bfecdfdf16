"""pyproject.toml. It has no blocks of prose: `factcrew.code.index` reads its tables."""

import tomli

from factcrew.documents.model import Document


def read(text: str, name: str) -> Document:
    document = Document(name, "pyproject", text, [])
    try:
        tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        document.warnings.append(f"{name}: not read as TOML ({error}); fix the syntax")
    return document
