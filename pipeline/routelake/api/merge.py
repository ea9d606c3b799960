"""Add another lake's runs to this one."""

import sys
from functools import partial

from routelake.formats.text import PathLike
from routelake.lake import merging
from routelake.lake.files import explaining_disk_faults
from routelake.lake.layout import DEFAULT_LAKE, Lake
from routelake.lake.merging import Merged
from routelake.problem.errors import InputError


def merge(source: PathLike, *, lake: PathLike = DEFAULT_LAKE) -> Merged:
    """Add the runs that `lake` lacks, and the studies that only `source` has.

    The source is left as it is. Merging twice adds nothing the second time.
    """
    other = Lake.open(source)
    with explaining_disk_faults(lake):
        own = Lake.open_or_create(lake)
        if own.root.samefile(other.root):
            raise InputError("a lake cannot be merged into itself", source)
        with own.locked(partial(print, file=sys.stderr)):
            return merging.merge(other, own)
