"""Type names for the arrays that the methods pass around, and a quick way to sort them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Seed = int | np.random.Generator | None


def stable_order(keys: Array) -> Array:
    """`argsort(kind="stable")` of whole numbers. Sorting each key with its position attached is far faster."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed
