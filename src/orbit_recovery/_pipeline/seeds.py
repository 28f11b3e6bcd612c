"""Seeds from names, so that neither job order nor sharding changes a result."""

import hashlib
import json


def derive_seed(master: int, *names: str | int | float) -> int:
    """A 63-bit seed that depends on the master seed and the names alone."""
    digest = hashlib.sha256(json.dumps([master, *names]).encode()).digest()
    return int.from_bytes(digest[:8]) >> 1
