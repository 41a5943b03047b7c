"""A zero-mean Gaussian process with the arcsine kernel and probit likelihood, fitted by expectation propagation.

Equation numbers are those of Rasmussen and Williams, Gaussian Processes for Machine Learning (2006). All sites are
updated together, so that a sweep is one Cholesky factorisation and one triangular inverse.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack, solve_triangular
from scipy.special import log_ndtr, ndtr

from rocksense.science.recording import Floats

#: The paper's (ln ℓ, ln s) and its budget for improving them.
START = (-2.0, 2.0)
EVALUATIONS = 30
#: On separable classes the evidence rises without end as s grows, while the answers stop changing.
BOUNDS = ((-12.0, 12.0), (-5.0, 9.0))
_LEAST_STEP = 2e-3
_MAX_SWEEPS = 300
_ROWS_AT_ONCE = 1024


def _spread(inputs: Floats, log_length: float) -> Floats:
    spread: Floats = np.exp(2 * log_length) + 1 + np.einsum("ij,ij->i", inputs, inputs)
    return spread


def _cosines(left: Floats, right: Floats, log_length: float) -> Floats:
    cosines: Floats = left @ right.T
    cosines += 1
    cosines /= np.sqrt(_spread(left, log_length))[:, None]
    cosines /= np.sqrt(_spread(right, log_length))
    return np.clip(cosines, -1 + 1e-15, 1 - 1e-15, out=cosines)


def kernel(left: Floats, right: Floats, log_length: float, log_scale: float) -> Floats:
    """k(x, z) = s² asin((1 + x·z) / √(u(x) u(z))) with u(x) = ℓ² + 1 + |x|²: the paper's eq. 8, corrected."""
    covariance: Floats = np.exp(2 * log_scale) * np.arcsin(_cosines(left, right, log_length))
    return covariance


def _factor(covariance: Floats, precision: Floats) -> Floats:
    """The lower Cholesky factor of B = I + S^½ K S^½ (3.67)."""
    root = np.sqrt(precision)
    scaled = covariance * root
    scaled *= root[:, None]
    scaled.flat[:: len(root) + 1] += 1
    factor: Floats = cholesky(scaled.T, lower=True, overwrite_a=True, check_finite=False)
    return factor


@dataclass(frozen=True)
class Posterior:
    """All that prediction needs: the training inputs, each one's site precision τ̃, and the weights of the mean."""

    inputs: Floats
    precision: Floats
    weights: Floats
    log_length: float
    log_scale: float

    @cached_property
    def factor(self) -> Floats:
        return _factor(kernel(self.inputs, self.inputs, self.log_length, self.log_scale), self.precision)

    def latent(self, inputs: Floats) -> tuple[Floats, Floats]:
        """Mean (3.60) and variance (3.61) of the latent function at each row."""
        mean = np.empty(len(inputs))
        variance = np.exp(2 * self.log_scale) * np.arcsin(
            1 - np.exp(2 * self.log_length) / _spread(inputs, self.log_length)
        )
        for start in range(0, len(inputs), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            cross = kernel(inputs[rows], self.inputs, self.log_length, self.log_scale)
            mean[rows] = cross @ self.weights
            explained = solve_triangular(self.factor, (cross * np.sqrt(self.precision)).T, lower=True)
            variance[rows] -= np.einsum("ij,ij->j", explained, explained)
        return mean, np.maximum(variance, 0)

    def probability(self, inputs: Floats) -> Floats:
        """P(y = +1) at each row (3.63)."""
        mean, variance = self.latent(inputs)
        probability: Floats = ndtr(mean / np.sqrt(1 + variance))
        return probability


@dataclass(frozen=True)
class Fit:
    """``nlz`` is the negative log marginal likelihood, and ``gradient`` its slope in (ln ℓ, ln s).

    ``sites`` holds τ̃ and ν̃ in two rows. ``left_out`` is each training row's log probability of its own label, as the
    other rows predict it.
    """

    posterior: Posterior
    nlz: float
    gradient: Floats
    sites: Floats
    left_out: Floats


def fit(
    inputs: Floats,
    signs: Floats,
    log_length: float,
    log_scale: float,
    *,
    sites: Floats | None = None,
    tolerance: float = 1e-8,
) -> Fit:
    """Run to convergence at fixed settings, from an earlier fit's ``sites`` if given. ``signs`` are ±1."""
    cosines = _cosines(inputs, inputs, log_length)
    covariance = np.exp(2 * log_scale) * np.arcsin(cosines)
    prior = covariance.diagonal()
    # Variances below come from dividing by τ̃. A site this weak moves no result, and keeps that division accurate.
    weakest = 1e-7 / prior
    sites = np.stack([weakest, np.zeros(len(signs))]) if sites is None else sites.copy()
    step, last_change = 0.7, np.inf
    for sweep in range(_MAX_SWEEPS):
        precision, shift = np.maximum(sites[0], weakest, out=sites[0]), sites[1]
        root, factor = np.sqrt(precision), _factor(covariance, precision)
        weights = shift - root * cho_solve((factor, True), root * (covariance @ shift), check_finite=False)
        mean = covariance @ weights
        inverse = lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
        kept = np.einsum("ij,ij->j", inverse, inverse)  # diag(B⁻¹) = 1 − τ̃σ²
        variance = np.maximum(1 - kept, 1e-15) / precision
        cavity_variance = variance / kept  # (3.56)
        cavity_mean = mean - cavity_variance * weights
        width = np.sqrt(1 + cavity_variance)
        z = signs * cavity_mean / width
        left_out = log_ndtr(z)
        ratio = np.exp(-0.5 * z * z - left_out) / np.sqrt(2 * np.pi)
        slope, bend = signs * ratio / width, ratio * (z + ratio) / width**2  # (3.58)
        wanted = np.stack([bend, slope + cavity_mean * bend]) / (1 - cavity_variance * bend)  # (3.59)
        np.maximum(wanted[0], weakest, out=wanted[0])
        moves = wanted - sites
        change = max(np.abs(moves[0] * variance).max(), np.abs(moves[1] * np.sqrt(variance)).max())
        if change < tolerance or sweep == _MAX_SWEEPS - 1:
            break
        # Sites that move together can overshoot together.
        step = min(step * 1.1, 0.85) if change < last_change else max(step * 0.6, 0.1)
        last_change = change
        sites += step * moves

    # (3.65), arranged so that nothing is divided by τ̃.
    pulls = precision * cavity_mean**2 - 2 * cavity_mean * shift - cavity_variance * shift**2
    nlz = -np.log(inverse.diagonal()).sum() - left_out.sum()
    nlz += 0.5 * (np.log(kept).sum() - shift @ mean - pulls @ kept)
    inverse *= root
    sensitivity = inverse.T @ inverse - np.outer(weights, weights)  # (5.27)
    share = np.exp(2 * log_length) / _spread(inputs, log_length)
    by_length = -np.exp(2 * log_scale) * (sensitivity * cosines / np.sqrt(1 - cosines**2)).sum(axis=0) @ share
    gradient = np.array([by_length, np.vdot(sensitivity, covariance)])
    return Fit(Posterior(inputs, precision, weights, log_length, log_scale), float(nlz), gradient, sites, left_out)


class _FinishedError(Exception):
    pass


def optimise(inputs: Floats, signs: Floats, start: tuple[float, float] = START) -> Fit:
    """The fit of least ``nlz`` that L-BFGS finds in at most the paper's 30 evaluations."""
    from scipy.optimize import minimize

    # Few rows leave the evidence so flat that only an accurate slope finds its top.
    tolerance = 1e-5 if len(signs) < 200 else 1e-3
    best = latest = fit(inputs, signs, *start, tolerance=tolerance)
    spent = 1

    def objective(point: Floats) -> tuple[float, Floats]:
        nonlocal best, latest, spent
        if tuple(point) != (last := (latest.posterior.log_length, latest.posterior.log_scale)):
            # At the top, the slope's own error would keep the line search going until the budget is spent.
            if spent == EVALUATIONS or np.abs(point - last).max() < _LEAST_STEP:
                raise _FinishedError
            # The latent function grows with s, and the sites shrink to match.
            growth = np.exp(point[1] - best.posterior.log_scale)
            sites = best.sites / np.array([[growth**2], [growth]]) if growth > 1 else best.sites
            latest, spent = fit(inputs, signs, point[0], point[1], sites=sites, tolerance=tolerance), spent + 1
            best = min(best, latest, key=lambda each: each.nlz)
        return latest.nlz, latest.gradient

    bounds = [(min(low, at), max(high, at)) for (low, high), at in zip(BOUNDS, start, strict=True)]
    with suppress(_FinishedError):
        minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7, "gtol": 1e-5})
    settings = float(best.posterior.log_length), float(best.posterior.log_scale)
    return fit(inputs, signs, *settings, sites=best.sites, tolerance=1e-6)
