"""What a user would write without rocksense: pandas and an SVC, as a script and behind bare FastAPI."""

import pickle
import sys
from pathlib import Path

import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

INDICES = ["dt_ms", "wet", "ke", "rc_mpa"]
PUBLISHED = Path(__file__).parents[1] / "shared/rocksense/workflows/liability/data/liability-95.csv"


def fitted():
    """One SVC with sigmoid calibration: the quickest form that gives probabilities."""
    rows = pd.read_csv(PUBLISHED)
    model = CalibratedClassifierCV(make_pipeline(MinMaxScaler(), SVC(C=100, gamma=1)), ensemble=False)
    return model.fit(rows[INDICES].to_numpy(), rows["published_grade"])


def app():
    import numpy as np
    from fastapi import FastAPI
    from pydantic import BaseModel

    class Row(BaseModel):
        dt_ms: float
        wet: float
        ke: float
        rc_mpa: float

    class Graded(Row):
        grade: str
        probabilities: dict[str, float]

    class Request(BaseModel):
        rows: list[Row]

    class Reply(BaseModel):
        rows: list[Graded]

    api, model = FastAPI(), fitted()
    classes = model.classes_.tolist()

    @api.post("/v1/liability/grades", response_model=Reply)
    def grades(body: Request):
        chances = model.predict_proba(np.array([[row.dt_ms, row.wet, row.ke, row.rc_mpa] for row in body.rows]))
        answers = zip(body.rows, chances.argmax(axis=1).tolist(), chances.tolist(), strict=True)
        return {
            "rows": [
                {**vars(row), "grade": classes[best], "probabilities": dict(zip(classes, each, strict=True))}
                for row, best, each in answers
            ]
        }

    return api


if __name__ == "__main__":
    if not (saved := Path(sys.argv[1]).with_name("svc.pickle")).exists():  # The run that warms up saves it.
        saved.write_bytes(pickle.dumps(fitted()))
    table, model = pd.read_csv(sys.argv[1]), pickle.loads(saved.read_bytes())
    chances = model.predict_proba(table[INDICES].to_numpy())
    table["grade"] = model.classes_[chances.argmax(axis=1)]
    table[model.classes_] = chances.round(4)
    if sys.argv[2:]:
        table.to_csv(sys.argv[2], index=False)
    else:
        print(table.to_string())
