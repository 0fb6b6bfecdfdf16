"""The one place where bytes become text."""

import chardet

from factcrew.errors import InputError

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, dropping a byte order mark and keeping line endings."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name}: the file holds binary data or mixes encodings (see byte {error.start}); "
            "save it as UTF-8 text, PDF or DOCX"
        ) from error
    if "\x00" in text:
        raise InputError(f"{name}: the file holds binary data, not text; save it as UTF-8 text, PDF or DOCX")
    return text.removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False)
    # A fix may add any character to ASCII, and chardet names nothing for a short text with an escape code in it.
    return encoding if (encoding := found["encoding"]) and encoding != "ascii" else "utf-8"
