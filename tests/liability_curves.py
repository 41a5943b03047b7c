"""Test curves whose indices are known in closed form."""

import numpy as np

SHAPES = {  # Each runs from 0 to 1 on [0, 1], beside the area under it.
    "line": (lambda u: u, 1 / 2),
    "toe": (lambda u: u**2, 1 / 3),
    "dome": (lambda u: 1 - (1 - u) ** 2, 2 / 3),
    "wave": (lambda u: (1 - np.cos(np.pi * u)) / 2, 1 / 2),
}


def known_curve(*, ke=3.0, wet=None, dt_ms=200.0, peak_kn=30.0, rise="line", fall="line", lead_in=True, rate_hz=2000):
    """Time in s, load in kN and displacement in mm. With ``wet``, there is an unloading from 80 % of the peak."""
    (up, up_area), (down, down_area) = SHAPES[rise], SHAPES[fall]
    u = np.linspace(0, 1, 4 * rate_hz + 1)
    load, travel = up(u), u
    if wet:
        top = np.searchsorted(load, 0.8)
        recovered = np.trapezoid(load[: top + 1], u[: top + 1]) * wet / (1 + wet)
        loop = np.abs(np.linspace(-1, 1, 2 * rate_hz + 1))
        load = np.concatenate([load[:top], load[top] * loop, load[top + 1 :]])
        travel = np.concatenate([u[:top], u[top] - (1 - loop) * 2 * recovered / up(u[top]), u[top + 1 :]])
    v = np.linspace(0, 1, round(dt_ms / 1e3 * rate_hz) + 1)[1:]
    after = up_area / ke / down_area
    rest = np.zeros(rate_hz // 4 * lead_in)
    load = np.concatenate([rest, load, down(1 - v), rest])
    travel = np.concatenate([rest, travel, 1 + after * v, rest + 1 + after])
    return np.arange(len(load)) / rate_hz, peak_kn * load, travel


def with_noise(load, travel, seed, share=0.003):
    """White noise of ``share`` of the peak load, and a third of that of the displacement at the peak."""
    random = np.random.default_rng(seed)
    return load + random.normal(0, share * load.max(), len(load)), travel + random.normal(0, share / 3, len(load))
