"""Multi-reference alignment with reflections."""

from .shifts import ShiftGroup


class Dihedral(ShiftGroup):
    """D_p: element k is ``np.roll(x, k)`` and element p + k is ``np.roll(x[::-1], k)``."""

    def __init__(self, p: int) -> None:
        super().__init__(p, mirrored=True)
