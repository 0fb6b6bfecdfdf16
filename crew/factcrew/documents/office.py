"""Opens the ZIP container of a DOCX or XLSX file."""

from io import BytesIO
from zipfile import ZipFile

from factcrew.documents import limits
from factcrew.errors import InputError


def open_package(data: bytes, name: str) -> ZipFile:
    package = ZipFile(BytesIO(data))
    members = package.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{name}: the file is encrypted; save a copy without the password")
    # Pictures are never unpacked, and zipfile stops reading a member at its declared size.
    unpacked = sum(member.file_size for member in members if "/media/" not in member.filename)
    limits.check_size(name, unpacked, limits.MAX_UNPACKED_BYTES, "the unpacked content")
    return package
