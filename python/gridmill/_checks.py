"""Checks of the whole numbers that functions take."""

from collections.abc import Sequence


def at_least(least: int, name: str, number: int) -> int:
    if not hasattr(number, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {number!r}")
    if number < least:
        raise ValueError(f"{name} must be {least} or more, not {number}")
    return number


def sides(count: int, least: int, name: str, numbers: int | Sequence[int]) -> tuple[int, ...]:
    """`count` numbers, for which one may stand."""
    import numpy as np

    if np.shape(numbers) not in [(), (count,)]:
        many = {2: "two", 3: "three"}[count]
        raise ValueError(f"{name} must be one number or {many}, not {numbers!r}")
    return tuple(at_least(least, name, side) for side in np.broadcast_to(numbers, count).tolist())
