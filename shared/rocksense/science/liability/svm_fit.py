"""Training of the paper's eight SVMs. Every scaler is fitted on training rows alone, in the inner folds too."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.svm import SVC

from rocksense.science.liability.folds import deal_folds
from rocksense.science.liability.methods import Method, Tuning
from rocksense.science.liability.search import Search, grey_wolves, grid, particle_swarm
from rocksense.science.liability.smo import held_out_decisions
from rocksense.science.liability.standard import Codes, Floats
from rocksense.science.liability.svm import (
    PAIRS,
    WALKOVER,
    Kernel,
    SvmModel,
    duel_probabilities,
    duel_winner,
    min_max_scaler,
)

#: MATLAB's Classification Learner presets, all on z-scores with C = 1.
PRESETS: dict[Method, Kernel] = {
    "linear-svm": Kernel(1, 1.0),
    "quadratic-svm": Kernel(2, 1.0),
    "cubic-svm": Kernel(3, 1.0),
    "fine-gaussian-svm": Kernel(0, 4.0),
    "medium-gaussian-svm": Kernel(0, 0.25),
    "coarse-gaussian-svm": Kernel(0, 1 / 64),
}
SWARMS = {"apso-svm": particle_swarm, "gwo-svm": grey_wolves}
#: The lowest and the highest log₁₀ C and log₁₀ gamma that a swarm tries.
SWARM_BOX = np.array([[-2.0, -2.0], [3.0, 2.0]])
_GRID_COSTS = 2.0 ** np.arange(-4, 11, 2)
_GRID_GAMMA_FACTORS = np.array([0.25, 0.5, 1, 2, 4])
_SHARPNESSES = np.geomspace(0.25, 16, 25)


@dataclass(frozen=True)
class FittedSvm:
    model: SvmModel
    cost: float
    search: Search | None


def _z_scaler(rows: Floats) -> tuple[Floats, Floats]:
    spread = rows.std(axis=0, ddof=int(len(rows) > 1))
    return rows.mean(axis=0), np.where(spread > 1e-12, spread, 1.0)


def _fit_duels(scaled: Floats, grades: Codes, cost: float, kernel: Kernel) -> tuple[Floats, Floats]:
    coefficients, intercepts = np.zeros((3, len(grades))), np.zeros(3)
    for duel, pair in enumerate(PAIRS):
        rows = np.flatnonzero(np.isin(grades, pair))
        first = grades[rows] == pair[0]
        if first.all() or not first.any():
            intercepts[duel] = WALKOVER if first.any() else -WALKOVER
            continue
        form = "poly" if kernel.degree else "rbf"
        svc = SVC(C=cost, kernel=form, degree=kernel.degree, gamma=kernel.gamma, coef0=1.0).fit(scaled[rows], first)
        coefficients[duel, rows[svc.support_]], intercepts[duel] = svc.dual_coef_[0], svc.intercept_[0]
    return coefficients, intercepts


def _calibrate(decisions: Floats, grades: Codes) -> float:
    """The sharpness with the least log loss on held-out decisions. Targets are softened as in Platt's scaling."""
    slack = 1 / (len(grades) + 2)
    targets = np.where(np.arange(3)[:, None] == grades, 1 - slack, slack / 2)
    losses = [-(targets * np.log(duel_probabilities(decisions, each) + 1e-4)).sum() for each in _SHARPNESSES]
    return float(_SHARPNESSES[np.argmin(losses)])


def fit_svm(
    values: Floats, grades: Codes, method: Method, tuning: Tuning, tick: Callable[[], None] = lambda: None
) -> FittedSvm:
    """Search C and gamma by cross-validated accuracy where the method asks for it. ``tick`` hears of each trial."""
    rows, grades = np.ascontiguousarray(values.T), grades.astype(np.int64)
    scaler = min_max_scaler if method in SWARMS else _z_scaler
    fold = deal_folds(grades, tuning.folds, tuning.seed)
    scalings = (scaler(rows[fold != each]) for each in range(fold.max() + 1))
    scaled = np.array([(rows - centre) / scale for centre, scale in scalings])
    cost, kernel = 1.0, PRESETS.get(method, Kernel(0, 1.0))

    def accuracy(point: Floats) -> float:
        tick()
        decisions = held_out_decisions(scaled, grades, fold, 10 ** point[0], kernel.degree, 10 ** point[1])
        return np.count_nonzero(duel_winner(decisions)[0] == grades) / len(grades)

    search = Search(accuracy) if method in SWARMS or tuning.grid_search else None
    if search is not None:
        if method in SWARMS:
            SWARMS[method](search, SWARM_BOX, tuning.population, tuning.iterations, np.random.default_rng(tuning.seed))
        else:
            gammas = kernel.gamma * (np.ones(1) if kernel.degree == 1 else _GRID_GAMMA_FACTORS)
            grid(search, [np.log10(_GRID_COSTS), np.log10(gammas)])
        cost, gamma = (10**search.best).tolist()
        kernel = Kernel(kernel.degree, gamma)
    centre, scale = scaler(rows)
    sharpness = _calibrate(held_out_decisions(scaled, grades, fold, cost, *kernel), grades)
    duels = _fit_duels((rows - centre) / scale, grades, cost, kernel)
    return FittedSvm(SvmModel(kernel, centre, scale, rows, *duels, sharpness), cost, search)
