"""Checks of the whole numbers that functions take."""

from collections.abc import Sequence


def at_least(least: int, name: str, number: int) -> int:
    if not hasattr(number, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {number!r}")
    if number < least:
        raise ValueError(f"{name} must be {least} or more, not {number}")
    return number


def pair(least: int, name: str, numbers: int | Sequence[int]) -> tuple[int, int]:
    import numpy as np

    if np.shape(numbers) not in [(), (2,)]:
        raise ValueError(f"{name} must be one number or two, not {numbers!r}")
    first, second = np.broadcast_to(numbers, 2).tolist()
    return at_least(least, name, first), at_least(least, name, second)
