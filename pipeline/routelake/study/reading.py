"""Read a study file, and turn each fault into one message with its file, line, key and cause."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from routelake.formats.text import read_text
from routelake.problem.errors import InputError
from routelake.study.model import Study
from routelake.study.section import Section

MOST_CHARACTERS = 2_000_000
MOST_VALUES = 200_000

_PASTED_SPACE = re.compile(r"^[ -]*([\w.-]+:)?\xa0", re.MULTILINE)

Location = Sequence[str | int]


@dataclass(frozen=True)
class StudyFile:
    """A valid study, and where its keys are written."""

    path: Path
    study: Study
    tree: yaml.Node

    def fault(self, location: Location, cause: object) -> InputError:
        return _fault(self.path, self.tree, location, cause)


class _Loader(yaml.SafeLoader):
    """Plain values as in YAML 1.2. In PyYAML's own, `no` is false, `010` is 8 and `1:30` is 90."""

    yaml_implicit_resolvers: dict = {}  # noqa: RUF012


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9_]*)([eE]\+?[0-9]{1,2})?",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[-+]?[0-9]+[eE]-[0-9]+",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def _whole_number(_: yaml.SafeLoader, node: yaml.Node) -> int:
    digits, _e, exponent = node.value.lower().replace("_", "").partition("e")
    return int(digits) * 10 ** int(exponent or 0)


_Loader.add_constructor("tag:yaml.org,2002:int", _whole_number)


def read_study(path: Path) -> StudyFile:
    """Parse and validate. Paths in the study count from the folder of its file."""
    tree, data = _parse(path)
    if tree is None or not isinstance(data, dict):
        raise InputError("a study is a mapping with the keys instances and experiments", path)
    name = re.sub(r"[^\w.-]+", "-", path.stem).strip("._-")[:60] or "study"
    try:
        study = Study.model_validate(
            data | {"name": data.get("name") or name}, context={"folder": path.parent}
        )
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise _fault(path, tree, first["loc"], _cause(first)) from None
    file = StudyFile(path, study, tree)
    _check_names(file)
    return file


def _check_names(file: StudyFile) -> None:
    def require(location: Location, names: list[str], section: str) -> None:
        known = getattr(file.study, section)
        if unknown := [name for name in names if name not in known]:
            cause = f"there is no {unknown[0]!r} under {section}, only {', '.join(known)}"
            raise file.fault(location, cause)

    for name, experiment in file.study.experiments.items():
        require(["experiments", name, "instances"], experiment.instances, "instances")
    require(["learning", "experiments"], file.study.training_experiments, "experiments")


def _parse(path: Path) -> tuple[yaml.Node | None, Any]:
    if len(text := read_text(path)) > MOST_CHARACTERS:
        raise InputError(f"a study file has at most {MOST_CHARACTERS:,} characters", path)
    if pasted := _PASTED_SPACE.search(text):
        cause = "has a no-break space, as text copied from a web page does; type a space there"
        raise InputError(cause, path, text.count("\n", 0, pasted.end()) + 1)
    try:
        loader = _Loader(text)
        if (tree := loader.get_single_node()) is None:
            return None, None
        _check_keys(path, tree)
        return tree, loader.construct_document(tree)
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"has the control character {error.character:#x}", path, line) from None
    except yaml.MarkedYAMLError as error:
        cause = ", ".join(filter(None, [error.context, error.problem]))
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"is not valid YAML: {cause}", path, line) from None
    except RecursionError:
        raise InputError("is nested too deeply", path) from None


def _check_keys(path: Path, tree: yaml.Node) -> None:
    waiting = [tree]
    for _ in range(MOST_VALUES):
        if not waiting:
            return
        node = waiting.pop()
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif isinstance(node, yaml.MappingNode):
            lines: dict[str, int] = {}
            for key, value in node.value:
                name, line = str(key.value), key.start_mark.line + 1
                if name in lines:
                    raise InputError(f"{name} is already given on line {lines[name]}", path, line)
                lines[name] = line
                waiting.append(value)
    raise InputError(f"a study has at most {MOST_VALUES:,} values, with aliases spelt out", path)


def _cause(fault: Any) -> str:
    match fault["type"]:
        case "extra_forbidden" | "invalid_key":
            known = {key for section in Section.__subclasses__() for key in section.model_fields}
            if (key := str(fault["loc"][-1])) in known:
                return "this key does not belong here; check its indentation"
            alike = difflib.get_close_matches(key.lower(), sorted(known), n=1)
            return "unknown key" + (f"; did you mean {alike[0]}?" if alike else "")
        case "missing":
            return f"{fault['loc'][-1]} is missing"
        case "value_error":
            return fault["msg"].removeprefix("Value error, ")
        case "model_type" | "dict_type":
            return f"should be keys with values, not {fault['input']!r:.60}"
    return f"{fault['msg'].removeprefix('Input ')}, not {fault['input']!r:.60}"


def _fault(path: Path, node: yaml.Node, location: Location, cause: object) -> InputError:
    """Follow the location through the file, passing over steps that only pydantic knows."""
    line, keys = None, ""
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line, keys = node.start_mark.line + 1, f"{keys}[{step + 1}]"
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == str(step):
                    node, line, keys = value, key.start_mark.line + 1, f"{keys}.{step}"
    return InputError(f"{keys[1:]}: {cause}" if keys else str(cause), path, line)
