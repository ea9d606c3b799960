"""Split a VRPLIB file by keyword, and refuse what is not a problem that routelake models."""

import re
from dataclasses import dataclass

from routelake.formats.numbers import Block, excerpt
from routelake.problem.errors import InputError

_KEYWORD_LINE = re.compile(
    r"\n[ \t]*+(?=[A-Za-z])(?!(?i:nan|inf|infinity)\b)(\w+)[ \t]*[:=]?([^\n]*)"
)
_REMARK = re.compile(r"#[^\n]*")

_TYPES = {"CVRP", "ACVRP", "DCVRP", "ADCVRP", "VRP", "CVRPTW", "ACVRPTW", "VRPTW"}
_SETTINGS = {
    "CAPACITY",
    "DIMENSION",
    "DISTANCE",
    "EDGE_WEIGHT_FORMAT",
    "EDGE_WEIGHT_TYPE",
    "NAME",
    "SCALE",
    "SERVICE_TIME",
    "TYPE",
    "VEHICLES",
    "VEHICLES_MAX_DISTANCE",
}
_SECTIONS = {
    "DEMAND_SECTION",
    "DEPOT_SECTION",
    "DISPLAY_DATA_SECTION",
    "EDGE_WEIGHT_SECTION",
    "NODE_COORD_SECTION",
    "SERVICE_TIME_SECTION",
    "TIME_WINDOW_SECTION",
}
_WITHOUT_EFFECT = {
    "AUTHOR",
    "BEST_KNOWN",
    "COMMENT",
    "DATE",
    "DISPLAY_DATA_TYPE",
    "NODE_COORD_TYPE",
    "OPTIMAL_VALUE",
    "SOURCE",
}
_OTHER_PROBLEMS = {
    r"^A?TSP$|^HCP$|^SOP$": "a travelling-salesman problem",
    r"^TOUR": "a tour, which is a solution",
    r"^NOMBRE$|^VERTICES$|ARISTAS|CARP": "an arc-routing problem",
    r"BACKHAUL|VRPB": "a problem with backhauls",
    r"PICKUP|PDP|VRPM?S?PD": "a pickup-and-delivery problem",
    r"^MDC?VRP|VEHICLES_DEPOT": "a multi-depot problem",
    r"^OVRP": "an open-route problem",
    r"^HF?C?VRP|^CAPACITY_SECTION|VEHICLES_(FIXED|UNIT)": "a problem with a mixed fleet",
    r"PRIZE|^PCVRP": "a prize-collecting problem",
    r"RELEASE_TIME|RELOAD|^MTVRP": "a multi-trip or release-time problem",
}


@dataclass(frozen=True)
class Sections:
    """The text after each keyword of a file. `is_closed` says that an EOF line ends it."""

    blocks: dict[str, Block]
    comments: list[str]
    is_closed: bool

    def word(self, keyword: str, default: str = "") -> str:
        """A setting's value, in capitals."""
        block = self.blocks.get(keyword)
        return default if block is None else block.text.strip("\"'").upper()

    def required(self, keyword: str) -> Block:
        if keyword not in self.blocks:
            hint = "" if self.is_closed else "; the file has no EOF line, and may be cut short"
            raise InputError(f"{keyword} is missing{hint}")
        return self.blocks[keyword]


def split(text: str) -> Sections:
    """Find keywords in any order and letter case, with or without a colon."""
    text = "\n" + text
    matches = list(_KEYWORD_LINE.finditer(text))
    ends = [match.start() for match in matches] + [len(text)]
    _refuse_data(Block(_without_remarks(text[: ends[0]]), 0), "before the first keyword")
    blocks: dict[str, Block] = {}
    comments: list[str] = []
    line = text.count("\n", 0, ends[0])
    for match, end in zip(matches, ends[1:], strict=True):
        line += 1
        keyword, value = match[1].upper(), match[2].strip()
        if keyword == "EOF":
            rest = _without_remarks(text[match.end() :]).replace("\x1a", "")
            _refuse_data(Block(rest, line), "after EOF")
            return Sections(blocks, comments, is_closed=True)
        _check_keyword(keyword, value, match[0], line)
        if keyword in blocks:
            cause = f"{keyword} appears twice, first on line {blocks[keyword].line}"
            raise InputError(cause, line=line)
        body = text[match.end() : end]
        if keyword in _SECTIONS:
            blocks[keyword] = Block(_without_remarks(value + body), line)
        elif body:
            _refuse_data(Block(_without_remarks(body), line), f"after {keyword}")
        if keyword in _SETTINGS:
            blocks[keyword] = Block(_without_remarks(value).strip(), line)
        elif keyword == "COMMENT":
            comments.append(value)
        line += body.count("\n")
    return Sections(blocks, comments, is_closed=False)


def _without_remarks(text: str) -> str:
    return _REMARK.sub("", text) if "#" in text else text


def _refuse_data(block: Block, where: str) -> None:
    if block.text and not block.text.isspace():
        line, words = next(block.rows())
        raise InputError(f"{excerpt(' '.join(words))} is out of place {where}", line=line)


def _check_keyword(keyword: str, value: str, whole_line: str, line: int) -> None:
    if keyword == "TYPE":
        kind = "".join(value.strip("\"'").upper().split()[:1])
        if kind not in _TYPES:
            cause = f"TYPE {kind} is {_other_problem(kind) or 'another problem'}"
            raise InputError(f"{cause}; routelake reads CVRP, DCVRP and VRPTW files", line=line)
    elif not (keyword in _SETTINGS or keyword in _SECTIONS or keyword in _WITHOUT_EFFECT):
        if problem := _other_problem(keyword):
            raise InputError(f"{keyword} belongs to {problem}, which is not supported", line=line)
        raise InputError(
            f"{excerpt(whole_line.strip())} is not a supported VRPLIB keyword, and may carry a "
            "constraint; if it does not, remove the line or start it with COMMENT",
            line=line,
        )


def _other_problem(word: str) -> str | None:
    return next((name for sign, name in _OTHER_PROBLEMS.items() if re.search(sign, word)), None)
