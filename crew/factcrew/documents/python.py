"""Python source. It has no blocks of prose: `factcrew.code.index` reads its syntax tree."""

import ast
import threading
import warnings

from factcrew.documents.model import Document

_PARSING = threading.Lock()  # the warning filters are global


def parse(code: str) -> ast.Module:
    """Raises SyntaxError for whatever keeps the code from being parsed."""
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(code)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error) or "it is nested too deeply") from error


def read(text: str, name: str) -> Document:
    document = Document(name, "python", text, [])
    try:
        parse(text)
    except SyntaxError as error:
        document.warnings.append(
            f"{name}:{error.lineno or 1}: not read as Python ({error.msg}); "
            "fix the syntax, or run factcrew on a Python as new as the code"
        )
    return document
