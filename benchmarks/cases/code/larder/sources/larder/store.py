import os

from .errors import KeyTooLong, ValueTooBig

MAX_KEY_LENGTH = 250
MAX_VALUE_BYTES = 512 * 1024
DEFAULT_TTL = 10 * 60  # seconds


class Store:
    def __init__(self, ttl_seconds=DEFAULT_TTL, max_entries=4096, policy="lru", compress=False, shards=8):
        self.folder = os.environ.get("LARDER_DIR", ".larder")
        self.ttl_seconds = ttl_seconds
        self.max_entries = max_entries
        self._entries = {}
        self._hits = self._misses = 0

    def put(self, key, value):
        if len(key) > MAX_KEY_LENGTH:
            raise KeyTooLong(key)
        if len(value) > MAX_VALUE_BYTES:
            raise ValueTooBig(key)
        self._entries[key] = value

    def get(self, key):
        if key not in self._entries:
            self._misses += 1
            raise KeyError(key)
        self._hits += 1
        return self._entries[key]

    def take(self, key):
        return self._entries.pop(key)

    def sweep(self, batch_size=500):
        for key in list(self._entries)[:batch_size]:
            del self._entries[key]

    def stats(self):
        """Counts the hits and misses since the store was opened."""
        return self._hits, self._misses


class SharedStore(Store):
    def __init__(self, ttl_seconds=3600, lock_timeout=5.0, **options):
        super().__init__(ttl_seconds, **options)
        self.lock_timeout = lock_timeout
