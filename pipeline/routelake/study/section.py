"""What every section of a study file has in common."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationInfo,
    model_validator,
)

Item = TypeVar("Item")


class Section(BaseModel):
    """A part of a study. Unknown keys are refused, and fields' docstrings are their manual."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        """A key with nothing after it, as when its lines are commented out, is left out."""
        if not isinstance(given, dict):
            return given
        empty = {key for key in cls.model_fields if given.get(key) is None}
        return {key: value for key, value in given.items() if key not in empty}

    def require_one_of(self, *keys: str) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            found = f", not {' and '.join(given)}" if given else ""
            raise ValueError(f"give exactly one of {', '.join(keys)}{found}")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path.cwd()) / path.expanduser()


def _plain_name(name: str) -> str:
    if not (name[:1].isalnum() and all(sign.isalnum() or sign in "._-" for sign in name)):
        raise ValueError(f"{name!r} cannot be a name: use letters and digits, then also . _ -")
    return name


OneOrMore = Annotated[list[Item], BeforeValidator(_as_list)]
"""A list, which may be written without brackets if it has one item."""

StudyPath = Annotated[Path, AfterValidator(_beside_study)]
"""A path that counts from the study file's folder."""

Name = Annotated[str, StringConstraints(max_length=60), AfterValidator(_plain_name)]
"""A name that is safe as part of a path."""
