"""Writes a file whole or not at all."""

import os
import shutil
import uuid
from pathlib import Path


def save(path: Path, data: bytes) -> None:
    """If this raises OSError, as on a full disk, the file that was there is as it was."""
    target = path.resolve()
    is_replaceable = path.is_file() and os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)
    # Devices and pipes can only be written to; /dev/stdout is a link even when it leads to a file.
    if (path.exists() and not is_replaceable) or path.absolute().parent in (Path("/dev"), Path("/dev/fd")):
        path.write_bytes(data)
        return
    staged = target.with_name(f".factcrew-{uuid.uuid4().hex}")
    try:
        with staged.open("xb") as file:
            if is_replaceable:
                shutil.copymode(target, staged)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)
