"""Window, FFT, magnitude and filters in one pass, on eight frames at a time, a frame a lane.

A frame of n real samples is read as n/2 complex ones, transformed in place by decimation in frequency, and unpacked
only at the bins that a filter uses. Lanes never mix, so a frame's result does not depend on its neighbours.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from rocksense.science.failure.lanes import LANES, load, pointer, root, spread, store, transpose
from rocksense.science.recording import Floats32, Integers

Pointer = Any
#: A complex point is its real lanes and then its imaginary ones.
_POINT = 2 * LANES
_COS_1, _COS_2, _SIN_1, _SIN_2 = (f(turns * 2 * np.pi / 5) for f in (np.cos, np.sin) for turns in (1, 2))
_SIN_THIRD = np.sin(2 * np.pi / 3)


class Plan(NamedTuple):
    """``places[k]`` is where bin k of the complex transform ends up; ``roots[k]`` is exp(−2πik/n), as two numbers."""

    radices: Integers
    places: Integers
    roots: Floats32


def plan(frame: int) -> Plan | None:
    """None for a frame that is odd, or has a prime factor above 5."""
    radices, rest = [], frame // 2
    for radix in (5, 3, 4, 2):
        while rest % radix == 0:
            radices.append(radix)
            rest //= radix
    if frame % 2 or rest > 1:
        return None
    places = np.arange(frame // 2).reshape(radices).T.ravel() * _POINT
    roots = np.exp(-2j * np.pi * np.arange(frame) / frame).astype(np.complex64).view(np.float32)
    return Plan(np.array(radices, np.int64), np.append(places, 0), roots)


@njit(cache=True, nogil=True, forceinline=True)
def _get(work: Pointer, at: int) -> Any:
    return load(work, at), load(work, at + LANES)


@njit(cache=True, nogil=True, forceinline=True)
def _put(work: Pointer, at: int, real: Any, imaginary: Any, roots: Pointer, turn: int) -> None:
    if turn:
        cos, sin = spread(roots[turn]), spread(roots[turn + 1])
        real, imaginary = real * cos - imaginary * sin, real * sin + imaginary * cos
    store(work, at, real)
    store(work, at + LANES, imaginary)


@njit(cache=True, nogil=True, forceinline=True)
def _butterfly(radix: int, work: Pointer, at: int, step: int, roots: Pointer, turn: int) -> None:
    """The DFT of ``radix`` points ``step`` apart, with output j turned by j times ``turn``."""
    (ar, ai), (br, bi) = _get(work, at), _get(work, at + step)
    if radix == 2:
        _put(work, at, ar + br, ai + bi, roots, 0)
        _put(work, at + step, ar - br, ai - bi, roots, turn)
        return
    cr, ci = _get(work, at + 2 * step)
    if radix == 3:
        sr, si, half, sin = br + cr, bi + ci, spread(0.5), spread(_SIN_THIRD)
        pr, pi, qr, qi = ar - half * sr, ai - half * si, sin * (br - cr), sin * (bi - ci)
        _put(work, at, ar + sr, ai + si, roots, 0)
        _put(work, at + step, pr + qi, pi - qr, roots, turn)
        _put(work, at + 2 * step, pr - qi, pi + qr, roots, 2 * turn)
        return
    dr, di = _get(work, at + 3 * step)
    if radix == 4:
        sr, si, tr, ti, pr, pi, qr, qi = ar + cr, ai + ci, br + dr, bi + di, ar - cr, ai - ci, br - dr, bi - di
        _put(work, at, sr + tr, si + ti, roots, 0)
        _put(work, at + step, pr + qi, pi - qr, roots, turn)
        _put(work, at + 2 * step, sr - tr, si - ti, roots, 2 * turn)
        _put(work, at + 3 * step, pr - qi, pi + qr, roots, 3 * turn)
        return
    er, ei = _get(work, at + 4 * step)
    cos1, cos2, sin1, sin2 = spread(_COS_1), spread(_COS_2), spread(_SIN_1), spread(_SIN_2)
    sr, si, tr, ti, ur, ui, vr, vi = br + er, bi + ei, cr + dr, ci + di, br - er, bi - ei, cr - dr, ci - di
    _put(work, at, ar + sr + tr, ai + si + ti, roots, 0)
    pr, pi, qr, qi = (
        ar + cos1 * sr + cos2 * tr,
        ai + cos1 * si + cos2 * ti,
        sin1 * ur + sin2 * vr,
        sin1 * ui + sin2 * vi,
    )
    _put(work, at + step, pr + qi, pi - qr, roots, turn)
    _put(work, at + 4 * step, pr - qi, pi + qr, roots, 4 * turn)
    pr, pi, qr, qi = (
        ar + cos2 * sr + cos1 * tr,
        ai + cos2 * si + cos1 * ti,
        sin2 * ur - sin1 * vr,
        sin2 * ui - sin1 * vi,
    )
    _put(work, at + 2 * step, pr + qi, pi - qr, roots, 2 * turn)
    _put(work, at + 3 * step, pr - qi, pi + qr, roots, 3 * turn)


@njit(cache=True, nogil=True)
def _transform(work: Floats32, radices: Integers, roots: Floats32) -> None:
    length, turn, points, turns = work.size, 4, pointer(work), pointer(roots)
    for radix in radices:
        step = length // radix
        for start in range(0, work.size, length):
            for point in range(step // _POINT):
                _butterfly(radix, points, start + point * _POINT, step, turns, point * turn)
        length, turn = step, turn * radix


@njit(cache=True, nogil=True)
def _gather(samples: Floats32, starts: Integers, taper: Floats32, work: Floats32) -> None:
    a, b, c, d, e, f, g, h = starts
    whole, source, target = taper.size - taper.size % LANES, pointer(samples), pointer(work)
    for at in range(0, whole, LANES):
        first = load(source, a + at), load(source, b + at), load(source, c + at), load(source, d + at)
        second = load(source, e + at), load(source, f + at), load(source, g + at), load(source, h + at)
        columns = transpose(first + second)
        for step in range(LANES):
            store(target, (at + step) * LANES, columns[step] * spread(taper[np.uint64(at + step)]))
    for at in range(whole, taper.size):
        for lane in range(LANES):
            work[at * LANES + lane] = samples[starts[lane] + at] * taper[at]


@njit(cache=True, nogil=True)
def _aligned(size: int) -> Floats32:
    room = np.empty(size + _POINT, np.float32)
    skip = -np.int64(room.ctypes.data) % 64 // 4
    return room[skip : skip + size]


@njit(cache=True, nogil=True)
def filter_frames(
    samples: Floats32,
    starts: Integers,
    taper: Floats32,
    radices: Integers,
    places: Integers,
    roots: Floats32,
    first: Integers,
    widths: Integers,
    weights: Floats32,
) -> Floats32:
    """Each filter's output for the frame at each of ``starts``, which must lie inside the samples."""
    bands, chosen = np.empty((starts.size, first.size), np.float32), np.empty(LANES, np.int64)
    half, low, high = taper.size // 2, taper.size, 0
    for band in range(first.size):
        low, high = min(low, first[band]), max(high, first[band] + widths[band])
    work, magnitude, output = _aligned(taper.size * LANES), _aligned((high - low) * LANES), _aligned(LANES)
    for row in range(0, starts.size, LANES):
        for lane in range(LANES):
            chosen[lane] = starts[min(row + lane, starts.size - 1)]
        _gather(samples, chosen, taper, work)
        _transform(work, radices, roots)
        points, levels = pointer(work), pointer(magnitude)
        for index in range(low, high):
            (ar, ai), (br, bi) = _get(points, places[index]), _get(points, places[half - index])
            cos, sin, odd_real, odd_imaginary = spread(roots[2 * index]), spread(roots[2 * index + 1]), ai + bi, br - ar
            real = ar + br + odd_real * cos - odd_imaginary * sin
            imaginary = ai - bi + odd_real * sin + odd_imaginary * cos
            store(levels, (index - low) * LANES, root(real * real + imaginary * imaginary))
        weight = np.uint64(0)
        for band in range(first.size):
            total = spread(0.0)
            for index in range(first[band] - low, first[band] - low + widths[band]):
                total = total + load(levels, index * LANES) * spread(weights[weight])
                weight += np.uint64(1)
            store(pointer(output), 0, total * spread(0.5))
            for lane in range(min(LANES, starts.size - row)):
                bands[row + lane, band] = output[lane]
    return bands
