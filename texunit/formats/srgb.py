"""The sRGB transfer curve."""

import decimal
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

CODES = 256


def decode(encoded: ArrayLike) -> NDArray[np.float64]:
    """sRGB in [0, 1] to linear light."""
    x = np.asarray(encoded, np.float64)
    return np.where(x <= 0.04045, x / 12.92, ((np.maximum(x, 0) + 0.055) / 1.055) ** 2.4)


def encode(linear: ArrayLike) -> NDArray[np.float64]:
    """Linear light in [0, 1] to sRGB."""
    x = np.asarray(linear, np.float64)
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * np.maximum(x, 0) ** (1 / 2.4) - 0.055)


@cache
def half_steps(codes: int = CODES) -> NDArray[np.float64]:
    """Linear light at each code (even entries) and halfway to the next (odd entries).

    Cut to 10 digits, so that the last bit of the platform's `pow` cannot reach a generated mip.
    """
    digits = decimal.Context(prec=10)
    exact = decode(np.arange(2 * codes) / (2 * (codes - 1)))
    return np.array([float(digits.create_decimal_from_float(value)) for value in exact.tolist()])
