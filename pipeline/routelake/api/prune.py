"""List or delete what no study uses."""

import sys
from collections.abc import Sequence
from functools import partial

from routelake.formats.text import PathLike
from routelake.lake import pruning
from routelake.lake.files import explaining_disk_faults
from routelake.lake.layout import DEFAULT_LAKE, Lake
from routelake.lake.pruning import Unused


def prune(
    *, lake: PathLike = DEFAULT_LAKE, forget: Sequence[str] = (), yes: bool = False
) -> Unused:
    """What no study wanted when it last ran. It is deleted only with `yes`.

    The studies in `forget` count as gone, and go too.
    """
    own = Lake.open(lake)
    with explaining_disk_faults(lake), own.locked(partial(print, file=sys.stderr)):
        return pruning.prune(own, [forget] if isinstance(forget, str) else forget, delete=yes)
