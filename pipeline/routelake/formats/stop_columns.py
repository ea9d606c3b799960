"""Find the header of a table of stops, and what each of its columns means."""

import re
from typing import NamedTuple

from routelake.formats import spreadsheet
from routelake.formats.numbers import excerpt
from routelake.problem.errors import InputError

# Headings by meaning, without case, spaces, punctuation or a unit in brackets. Earlier groups win.
_HEADINGS = {
    "id": [
        "id|(stop|customer|cust|client|node|location|site|store|order)(id|no|nr|number|code)",
        "code|no|nr|number|stop|node|customer|client",
        "(stop|customer|client|location|site|store)?name|label|location|site|store",
    ],
    "x": ["x|xcoord(inate)?|coordx|xpos|posx|easting"],
    "y": ["y|ycoord(inate)?|coordy|ypos|posy|northing"],
    "longitude": ["lon|lng|long|longitude"],
    "latitude": ["lat|latitude"],
    "demand": ["demands?", "demand(kg|t|units|pallets)|quantity|qty|load|weight|volume"],
    "type": ["(stop|node|location)?type|kind|role"],
    "is_depot": ["(is)?depot"],
    "capacity": ["(vehicle)?capacity"],
    "service": ["service(time|duration)?"],
    "earliest": ["earliest(time)?|ready(time)?|(tw|window|timewindow)(start|early|open)"],
    "latest": ["latest(time)?|due(time|date)?|(tw|window|timewindow)(end|late|close)"],
}
_CONSTRAINTS = re.compile(r".*(window|pickup|backhaul|skill|releasetime|prize|deadline).*|tw")
_HEAD_CHARACTERS = 2**16


class Header(NamedTuple):
    """The header row, and the position of each column with a meaning."""

    separator: str
    line: int
    headings: list[str]
    positions: dict[str, int]


def find_header(text: str) -> Header:
    """The row that names a demand column and the most others, under any titles."""
    found = [
        (line, -len(meanings), separator, cells)
        for separator in spreadsheet.SEPARATORS
        for line, cells in spreadsheet.first_rows(text[:_HEAD_CHARACTERS], separator)
        if "demand" in (meanings := _meanings(cells)) and len(cells) > 1
    ]
    if not found:
        raise InputError(
            "no header row with a demand column; a table of stops has the columns "
            "id, x, y, demand or id, latitude, longitude, demand"
        )
    line, _, separator, cells = min(found, key=lambda row: (row[1], row[0]))
    meanings = _meanings(cells)
    for meaning, positions in meanings.items():
        if len(positions) > 1:
            both = " and ".join(excerpt(cells[position]) for position in positions[:2])
            raise InputError(f"{both} could each be the {meaning} column; rename one", line=line)
    chosen = {meaning: positions[0] for meaning, positions in meanings.items()}
    for position, cell in enumerate(cells):
        if position not in chosen.values() and _CONSTRAINTS.fullmatch(_plain(cell)):
            cause = f"the column {excerpt(cell)} looks like a constraint that is not supported"
            raise InputError(f"{cause}; remove or rename it to solve without", line=line)
    return Header(separator, line, cells, chosen)


def name_positions(header: Header) -> list[int]:
    """The columns in which a row may be called or typed depot."""
    patterns = "|".join([*_HEADINGS["id"], *_HEADINGS["type"]])
    named = [at for at, cell in enumerate(header.headings) if re.fullmatch(patterns, _plain(cell))]
    return [*named, header.positions["id"]] if "id" in header.positions else named


def _plain(heading: str) -> str:
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", heading.casefold())


def _meanings(cells: list[str]) -> dict[str, list[int]]:
    plain = list(map(_plain, cells))
    meanings = {}
    for meaning, groups in _HEADINGS.items():
        for group in groups:
            if positions := [at for at, cell in enumerate(plain) if re.fullmatch(group, cell)]:
                is_only_a_label = meaning in ("id", "type")
                meanings[meaning] = positions[:1] if is_only_a_label else positions
                break
    return meanings
