"""Groups as users name them in a config or on the command line."""

from collections.abc import Callable

from .._errors import InputError
from .base import Group
from .cyclic import Cyclic
from .dihedral import Dihedral
from .trivial import Trivial

FAMILIES: dict[str, Callable[[int], Group]] = {
    "trivial": Trivial,
    "cyclic": Cyclic,
    "dihedral": Dihedral,
}


def split_group_name(name: str) -> tuple[str, int]:
    """The family and the signal's length in a name such as ``cyclic:48``."""
    family, _, size = (part.strip() for part in name.lower().partition(":"))
    if family not in FAMILIES:
        raise InputError(f"unknown group {name!r}; the groups are {', '.join(FAMILIES)}")
    if not size.isdecimal():
        raise InputError(f"group {name!r} needs the signal's length, as in {family}:48")
    return family, int(size)


def parse_group(name: str) -> Group:
    family, size = split_group_name(name)
    return FAMILIES[family](size)
