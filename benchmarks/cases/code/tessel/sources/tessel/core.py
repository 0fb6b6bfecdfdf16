import os

MAX_WIDTH = 8_000
CACHE_LIMIT_BYTES = 2**30


class ImageTooWide(ValueError):
    pass


class DecodeError(ValueError):
    pass


def shrink(path, max_side=256, quality=82, format="webp", strip_metadata=True, width=0):
    if not os.path.exists(path):
        raise FileNotFoundError(path)
    if width > MAX_WIDTH:
        raise ImageTooWide(width)
    return path


class Gallery:
    def __init__(self, folder, workers=4, cache_days=7, columns=5, recursive=True, background="white"):
        self.cache = os.environ.get("TESSEL_CACHE", ".tessel")
        self._pictures = []

    def rebuild(self, force=False):
        self._pictures = []

    def cover(self):
        if not self._pictures:
            return None
        return self._pictures[0]

    def names(self):
        """Lists the names in alphabetical order."""
        return sorted(self._pictures)
