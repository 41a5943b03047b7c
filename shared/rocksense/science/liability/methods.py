"""The methods that can be trained, and the settings of their training. Light: the CLI imports this to start."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from rocksense.science.checks import check_ranges

Method = Literal[
    "monotone",
    "linear-svm",
    "quadratic-svm",
    "cubic-svm",
    "fine-gaussian-svm",
    "medium-gaussian-svm",
    "coarse-gaussian-svm",
    "apso-svm",
    "gwo-svm",
]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """Tuning and validation."""

    grid_search: bool = field(
        default=False, metadata={"description": "Tune the six preset SVMs on a grid, in place of MATLAB's C = 1."}
    )
    population: int = field(default=10, metadata={"description": "Wolves or particles in a search (3 to 200)."})
    iterations: int = field(default=20, metadata={"description": "Rounds of a swarm's search (1 to 500)."})
    folds: int = field(default=5, metadata={"description": "Stratified folds, inner and outer (2 to 20)."})
    repeats: int = field(default=10, metadata={"description": "Shuffles of the outer folds (1 to 100)."})
    seed: int = field(default=0, metadata={"description": "Seed of the shuffles and the searches."})

    def __post_init__(self) -> None:
        check_ranges(self, population=(3, 200), iterations=(1, 500))
        check_ranges(self, folds=(2, 20), repeats=(1, 100), seed=(0, 2**32 - 1))
