"""Blocks of numbers separated by spaces, parsed in bulk. A fault is then traced to its line."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from routelake.problem.distances import Floats
from routelake.problem.errors import InputError

_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)", re.I | re.ASCII)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SPACE = re.compile(r"\s")
_WORD = re.compile(r"\S+")
_CHUNK_CHARACTERS = 2**20


class Block(NamedTuple):
    """A stretch of a file, and the number of its first line."""

    text: str
    line: int

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The number and the words of each line that has any."""
        for number, line in enumerate(lines_of(self.text), start=self.line):
            if words := line.split():
                yield number, words

    def line_of_row(self, row: int) -> int:
        return next(islice(self.rows(), row, None))[0]

    def line_of_word(self, position: int) -> int:
        start = next(islice(_WORD.finditer(self.text), position, None)).start()
        return self.line + self.text.count("\n", 0, start)


def lines_of(text: str) -> Iterator[str]:
    """Each line with its line break, one at a time, so that a look at the first few is cheap."""
    return (line[0] for line in _LINE.finditer(text))


def number(word: str, what: str, line: int | None) -> float:
    """One finite number."""
    if not math.isfinite(value := _any_number(word, what, line)):
        raise InputError(f"{what} must be a finite number, not {word}", line=line)
    return value


def whole_number(word: str, what: str, line: int | None) -> int:
    """One whole number above 0."""
    value = number(word, what, line)
    if value < 1 or not value.is_integer():
        raise InputError(f"{what} must be a whole number above 0, not {word}", line=line)
    return int(value)


def table(block: Block, columns: int, what: str) -> Floats:
    """Rows of exactly `columns` numbers each."""
    if not (text := block.text.strip()):
        return np.empty((0, columns))
    if _has_only_digits(text):
        # With -1 for each line break, the rows' lengths show in the stream of numbers.
        marked = _whole_numbers((text + "\n").replace("\n", " -1 "))
        count, rest = divmod(len(marked), columns + 1)
        if not rest and count == text.count("\n") + 1 and marked[columns :: columns + 1].max() < 0:
            return marked.reshape(count, -1)[:, :columns].astype(float)
    try:
        values = np.loadtxt(text.split("\n"), ndmin=2, comments=None)
        if values.shape[1] == columns:
            return values
    except ValueError:
        pass
    rows = []
    for line, words in block.rows():
        rows.append([_any_number(word, f"each value in {what}", line) for word in words])
        if len(words) != columns:
            cause = f"each row of {what} has {columns} values, but this one has {len(words)}"
            raise InputError(cause, line=line)
    return np.array(rows)


def stream(block: Block, what: str) -> Floats:
    """All numbers in order, however the lines break."""
    try:
        return np.concatenate([np.empty(0), *map(_one_line, _chunks(block.text))])
    except ValueError:
        words = ((line, word) for line, words in block.rows() for word in words)
        return np.fromiter((_any_number(w, f"each value in {what}", at) for at, w in words), float)


def spell(value: float) -> str:
    """The shortest text that reads back as the same number, with no ".0"."""
    return repr(float(value)).removesuffix(".0")


def excerpt(text: str) -> str:
    """A user's text, quoted and cut to fit in a message."""
    return repr(text if len(text) <= 50 else text[:50] + "...")


def _any_number(word: str, what: str, line: int | None) -> float:
    if _NUMBER.fullmatch(word):
        return float(word)
    hint = " (write decimals with a point, and no thousands separators)" if "," in word else ""
    raise InputError(f"{what} must be a number, not {excerpt(word)}{hint}", line=line)


def _chunks(text: str) -> Iterator[str]:
    """Pieces that end between numbers, so that a large matrix is never held as Python strings."""
    start = 0
    while start < len(text):
        gap = _SPACE.search(text, start + _CHUNK_CHARACTERS)
        end = gap.end() if gap else len(text)
        if piece := text[start:end].replace("\n", " ").strip():
            yield piece
        start = end


def _one_line(text: str) -> Floats:
    if _has_only_digits(text):
        return _whole_numbers(text).astype(float)
    return np.loadtxt([text], ndmin=1, comments=None)


def _has_only_digits(text: str) -> bool:
    return not text.encode().translate(None, b"0123456789 \t\n")


def _whole_numbers(text: str) -> NDArray[np.int64]:
    """Several times as fast as reading decimals. A number past 64 bits reads as the largest."""
    return np.fromstring(text, dtype=np.int64, sep=" ")
