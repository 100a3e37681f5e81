"""Zernike polynomials on the disc inside a square patch (Hoey and Little, equation 6)."""

from math import factorial, isqrt

import numpy as np

from behavior_pomdp.arrays import Floats


def terms(order: int) -> list[tuple[str, int, int]]:
    """(kind, n, m) of each function up to `order`: A is R_n^m(ρ)·cos mφ, B is R_n^m(ρ)·sin mφ."""
    return [
        (kind, n, m)
        for n in range(order + 1)
        for m in range(n % 2, n + 1, 2)
        for kind in ("AB" if m else "A")
    ]


def disc_points(size: int) -> tuple[Floats, Floats]:
    """x (rightwards) and y (downwards) of a patch's pixel centres, each (size²,) within ±1."""
    y, x = (np.indices((size, size)).reshape(2, -1) + 0.5) * 2 / size - 1
    return x, y


def zernike_basis(order: int, size: int) -> Floats:
    """B, (size², functions): each has a mean square of 1 on the disc, and is 0 outside it."""
    x, y = disc_points(size)
    return polynomials(order, x, y) * (np.hypot(x, y) <= 1)[:, None]


def polynomials(order: int, x: Floats, y: Floats) -> Floats:
    """(points, functions) the polynomials at any points, on the disc or off it."""
    rho, phi = np.hypot(x, y), np.arctan2(y, x)
    columns = []
    for kind, n, m in terms(order):
        radial = sum(
            (-1) ** k
            * factorial(n - k)
            / (factorial(k) * factorial((n + m) // 2 - k) * factorial((n - m) // 2 - k))
            * rho ** (n - 2 * k)
            for k in range((n - m) // 2 + 1)
        )
        angular = np.cos(m * phi) if kind == "A" else np.sin(m * phi)
        columns.append(np.sqrt((2 if m else 1) * (n + 1)) * radial * angular)
    return np.stack(columns, axis=1)


def order_of(count: int) -> int:
    """The order whose basis has `count` = (order + 1)(order + 2) / 2 functions."""
    return (isqrt(8 * count + 1) - 3) // 2


def flow_field(coefficients: Floats, size: int) -> tuple[Floats, Floats]:
    """v = M z on a grid of size × size: the (n, 2) places inside the disc, and their flow."""
    places = np.column_stack(disc_points(size))
    inside = np.hypot(*places.T) <= 1
    basis = zernike_basis(order_of(len(coefficients) // 2), size)
    return places[inside], (basis @ coefficients.reshape(2, -1).T)[inside]


def mirror_signs(order: int) -> Floats:
    """(functions,) ±1: what x ↦ −x does to each. It turns φ into π − φ."""
    return np.array([(-1.0) ** (m + (kind == "B")) for kind, _, m in terms(order)])
