"""Find a stop by its id, as another file or the command line spells it."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property


class IdIndex:
    """An exact match wins. Failing that, letter case and the coding of accents may differ."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._exact = {id_: position for position, id_ in enumerate(ids)}

    def find(self, id_: str) -> int | None:
        """The position of the one stop with this id."""
        position = self._exact.get(id_)
        return self._loose.get(_loosely(id_)) if position is None else position

    @cached_property
    def _loose(self) -> dict[str, int]:
        spellings = [(_loosely(id_), position) for id_, position in self._exact.items()]
        counts = Counter(spelling for spelling, _ in spellings)
        return {spelling: position for spelling, position in spellings if counts[spelling] == 1}


def _loosely(id_: str) -> str:
    return unicodedata.normalize("NFC", id_.casefold())
