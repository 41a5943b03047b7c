"""Describe a graded data set as the paper does: its Tables 2 and 3, and what its Figures 2 to 6 are drawn from."""

from itertools import combinations
from typing import Any, Literal

import numpy as np
from scipy import stats
from typing_extensions import TypedDict

from rocksense.formats.source import SourceLike
from rocksense.formats.tables import RowError, TableOptions
from rocksense.science.liability.standard import GRADES, INDICES, Floats
from rocksense.science.liability.svm import min_max_scaler
from rocksense.workflows.inputs import InputSummary, summarise
from rocksense.workflows.liability.columns import Choices, Coded, Columns, to_dicts
from rocksense.workflows.liability.labelled import read_labelled
from rocksense.workflows.liability.settings import Labels


class Statistics(TypedDict):
    """One index within one grade. Quartiles interpolate linearly; ``sd`` divides by n − 1, and ``se`` is sd/√n."""

    index: str
    grade: str
    count: int
    minimum: float
    maximum: float
    median: float
    iqr: float
    lower_quartile: float
    upper_quartile: float
    mean: float
    sd: float | None
    se: float | None


class Share(TypedDict):
    grade: str
    count: int
    share: float


class Correlation(TypedDict):
    """Pearson's r, and the two-sided chance ``p`` of one so far from 0 between unrelated indices."""

    first: str
    second: str
    r: float | None
    p: float | None


class Description(TypedDict):
    """Each of ``rows`` has its indices, its grade, and in ``scaled`` the indices taken to [0, 1]."""

    result: Literal["liability.description"]
    simulated: bool
    inputs: list[InputSummary]
    settings: dict[str, Any]
    statistics: list[Statistics]
    shares: list[Share]
    correlations: list[Correlation]
    rows: list[dict[str, Any]]
    errors: list[RowError]
    notes: list[str]


def _statistics(index: str, grade: str, values: Floats) -> Statistics:
    least, lower, median, upper, most = np.percentile(values, [0, 25, 50, 75, 100]).tolist()
    sd = float(values.std(ddof=1)) if len(values) > 1 else None
    return Statistics(
        index=index,
        grade=grade,
        count=len(values),
        minimum=least,
        maximum=most,
        median=median,
        iqr=upper - lower,
        lower_quartile=lower,
        upper_quartile=upper,
        mean=float(values.mean()),
        sd=sd,
        se=sd and sd / len(values) ** 0.5,
    )


def _correlation(first: int, second: int, values: Floats) -> Correlation:
    varies = values.shape[1] > 2 and np.ptp(values[[first, second]], axis=1).all()
    r, p = map(float, stats.pearsonr(values[first], values[second])) if varies else (None, None)
    return Correlation(first=INDICES[first], second=INDICES[second], r=r, p=p)


def describe(
    table: SourceLike | None = None, settings: Labels | None = None, *, options: TableOptions | None = None
) -> Description:
    """Statistics by grade, class shares, correlations and scaled rows. By default, of the 95 published rows."""
    settings = settings or Labels()
    rows = read_labelled(table, settings, options, to_learn=False)
    members = {GRADES[grade]: rows.grades == grade for grade in np.unique(rows.grades)[::-1]}
    centre, scale = min_max_scaler(rows.values.T)
    columns: Columns = {
        **dict(zip(INDICES, rows.values, strict=True)),
        "grade": Coded(rows.grades, Choices(GRADES)),
        "scaled": dict(zip(INDICES, ((rows.values.T - centre) / scale).T, strict=True)),
    }
    swapped = "Rows 2–9 and 50–53 of the published table look as if columns were swapped at the source. They are kept."
    return Description(
        result="liability.description",
        simulated=rows.simulated,
        inputs=summarise(rows.sources),
        settings=dict(vars(settings)),
        statistics=[
            _statistics(index, grade, values[chosen])
            for index, values in zip(INDICES, rows.values, strict=True)
            for grade, chosen in members.items()
        ],
        shares=[Share(grade=grade, count=int(each.sum()), share=float(each.mean())) for grade, each in members.items()],
        correlations=[_correlation(first, second, rows.values) for first, second in combinations(range(4), 2)],
        rows=to_dicts(columns, len(rows.grades)),
        errors=rows.errors,
        notes=rows.notes + [swapped] * (settings.with_published or rows.is_published),
    )
