"""The one error that means "the input is wrong", as opposed to "routelake is wrong"."""

from os import PathLike


class InputError(ValueError):
    """A file, study or argument that cannot be used. The command line exits with 2 on it."""

    def __init__(
        self, cause: str, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, file, line)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = [] if self.file is None else [str(self.file)]
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.cause}" if place else self.cause
