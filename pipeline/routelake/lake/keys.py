"""Keys: hashes that name a thing by all that defines it."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path


def key_of(*ingredients: object) -> str:
    """A hash of JSON data, in which the order of a mapping plays no part."""
    text = json.dumps(ingredients, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def stamps_of(files: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """What changes when any of these files does, found without reading them.

    The change time also catches an edit whose modification time was set back.
    """
    stats = ((str(path), path.stat()) for path in sorted(files))
    return [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]
