"""The one place where bytes become text."""

import codecs
import re

from factcrew.errors import InputError

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE = 8192
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("factcrew.windows-1252", _as_windows_1252)


def decode(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, dropping a byte order mark and keeping line endings."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding, "factcrew.windows-1252" if encoding == "utf-8" else "strict")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name}: the file is not valid {encoding.upper()} at byte {error.start}; save it again as UTF-8"
        ) from error
    sample = text[:_SAMPLE]
    if "\x00" in text or len(_CONTROL.findall(sample)) > 2 + len(sample) // 50:
        raise InputError(f"{name}: the file holds binary data, not text; save it as UTF-8 text, PDF or DOCX")
    return text.removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    sample = data[:_SAMPLE]
    for bom, encoding in _BOMS.items():
        if sample.startswith(bom):
            return encoding
    # Without a byte order mark, UTF-16 shows itself by a zero in every other byte.
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 3 and min(even, odd) < len(sample) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"
