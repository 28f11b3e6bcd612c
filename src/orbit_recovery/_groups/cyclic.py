"""Multi-reference alignment."""

from .shifts import ShiftGroup


class Cyclic(ShiftGroup):
    """Z_p: element k is ``np.roll(x, k)``."""

    def __init__(self, p: int) -> None:
        super().__init__(p, mirrored=False)
