import csv
import io
from pathlib import Path

import pytest

from rocksense import RocksenseError, liability
from rocksense.formats.load_log import write_load_log
from rocksense.workflows.liability.model import PUBLISHED_ROWS
from tests.liability_curves import known_curve

INPUTS = Path(__file__).parents[1] / "inputs"
WEAK = {"dt_ms": 240, "wet": 3.1, "ke": 2.4, "rc_mpa": 10.2}
TIED = {"dt_ms": 172.8, "wet": 14.948, "ke": 1.561, "rc_mpa": 18.105}
GRADES = "/v1/liability/grades"


def test_rows_are_graded_as_the_library_grades_them(api):
    rows = [{**WEAK, "sample": "C-01", "depth": {"m": 560}}, {**WEAK, "dt_ms": -5}, {**WEAK, "wet": "3..1"}]
    rows += [{**WEAK, "dt_ms": ">500"}, {**WEAK, "ke": None}, TIED]
    reply = api.post(GRADES, {"rows": rows})
    assert reply == liability.grade_rows(rows)
    assert [error["row"] for error in reply["errors"]] == [2, 3]
    assert [row["grade"] for row in reply["rows"]] == ["weak", "weak", "weak", "strong"]
    assert reply["rows"][0]["depth"] == {"m": 560}


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"", 422, "JSON"),
        (b'{"rows": []}', 422, "no rows"),
        (b'{"rows": [{"dt_ms": 1, "wet": 1, "ke": 1}]}', 422, "rc_mpa"),
        (b'{"rows": [{"dt_ms": NaN, "wet": 1e999, "ke": 1, "rc_mpa": 1}]}', 200, "wet"),
        (b'{"rows": [{"dt_ms": 1, "wet": 1, "ke": 1, "rc_mpa": 1, "id": 100000000000000000000000}]}', 422, "as text"),
        (b'{"rows": [{}], "model_id": "' + b"0" * 64 + b'"}', 404, "no model"),
        (b'{"rows": [' + b"{}," * 100_000 + b"{}]}", 413, "100,000"),
    ],
    ids=range(7),
)
def test_a_bad_request_names_its_cause(api, content, status, cause):
    reply = api.http.post(GRADES, content=content, headers={"Content-Type": "application/json"})
    assert reply.status_code == status
    assert cause in reply.text


def test_an_uploaded_table_is_graded_grouped_and_exported(api):
    table = {"file_id": api.upload(INPUTS / "office-sheet.xlsx")}
    job = api.post("/v1/liability/table-grades", {"table": table, "settings": {"by": "seam"}})
    rows = [{key: cell for key, cell in row.items() if key != "ruling"} for row in api.result(job["id"])["rows"]]
    assert rows == liability.grade(INPUTS / "office-sheet.xlsx", liability.GradeSettings(by="seam"))["rows"]
    text = api.request("GET", f"/v1/jobs/{job['id']}/result", params={"format": "csv"}).content.decode("utf-8-sig")
    assert [row["grade"] for row in csv.DictReader(io.StringIO(text))][:3] == ["strong", "weak", "none"]
    assert "平均值" in text


def test_training_gives_the_librarys_model_and_an_admin_can_make_it_the_default(api):
    settings = {"method": "gwo-svm", "repeats": 1, "iterations": 3}
    file, ours = liability.train(PUBLISHED_ROWS, liability.TrainSettings(**settings))
    theirs = api.run(
        "/v1/liability/trainings", {"table": {"file_id": api.upload(PUBLISHED_ROWS)}, "settings": settings}
    )
    assert theirs == ours
    assert api.request("GET", f"/v1/models/{file.id}/file").content == file.content
    assert api.post(GRADES, {"rows": [WEAK], "model_id": file.id}) == liability.grade_rows([WEAK], model=file)
    api.request("PUT", f"/v1/models/{file.id}/default")
    try:
        assert api.post(GRADES, {"rows": [WEAK]})["model"]["id"] == file.id
    finally:
        api.request("DELETE", f"/v1/models/{file.id}/default")
    assert api.post(GRADES, {"rows": [WEAK]})["model"]["recipe"] == "monotone"


def test_one_class_is_refused(api, upload):
    table = upload("strong.csv", "\n".join(PUBLISHED_ROWS.read_text().splitlines()[:30]).encode())
    with pytest.raises(RocksenseError, match="one class only"):
        api.run("/v1/liability/trainings", {"table": {"file_id": table}})


def test_comparing_and_describing(api):
    compared = api.run("/v1/liability/comparisons", {"settings": {"method": ["linear-svm"], "repeats": 1}})
    assert compared == liability.compare(None, liability.CompareSettings(method=("linear-svm",), repeats=1))
    job = api.post("/v1/liability/descriptions", {})
    assert api.result(job["id"]) == liability.describe()
    assert "ridges" in api.get(f"/v1/jobs/{job['id']}/figures")["figures"]


def test_a_printed_table_replaces_the_vote(api, upload):
    rows = api.get("/v1/liability/standard")["rows"]
    text = "\n".join(["DT,WET,KE,RC,grade", *(",".join(row.values()) for row in rows)]).replace("undecided", "weak")
    reply = api.post(GRADES, {"rows": [TIED], "standard": {"file_id": upload("printed.csv", text.encode())}})
    assert reply["rows"][0]["review_reasons"] == ["vote_differs"]


def test_indices_from_curves(api, upload, tmp_path):
    write_load_log(curve := tmp_path / "a.csv", *known_curve(wet=3, peak_kn=20, rate_hz=200), simulated=True)
    file_id, shape = api.upload(curve), {"diameter_mm": 50.0, "height_mm": 100.0}
    found = api.run("/v1/liability/indices", {"curve": {"file_id": file_id}, "shape": shape})
    assert found == liability.indices(curve, liability.Shape(**shape))
    table = upload("list.csv", b"seam,curve\nA,a.csv\nA,../b.csv\n")
    body = {
        "table": {"file_id": table},
        "curves": [{"name": "a.csv", "file_id": file_id}],
        "by": "seam",
        "shape": shape,
    }
    grouped = api.run("/v1/liability/group-indices", body)
    assert [(row["seam"], row["grade"], row["ke"]) for row in grouped["rows"]] == [("A", "weak", found["ke"])]
    assert "none of this name" in grouped["errors"][0]["message"]


def test_a_ruling_is_stored_with_its_key_and_reason_beside_the_models_grade(api, keys):
    body = {**TIED, "key": "XZ-2", "grade": "weak", "reason": "Its neighbours are weak"}
    assert api.http.post("/v1/liability/rulings", json=body, headers=keys["viewer"]).status_code == 403
    assert api.http.post("/v1/liability/rulings", json={**body, "reason": " "}).status_code == 422
    assert api.http.post("/v1/liability/rulings", json={**body, "ke": -1}).status_code == 422
    stored = api.http.post("/v1/liability/rulings", json=body, headers=keys["operator"]).json()
    ruling = stored["ruling"]
    assert (ruling["model_grade"], ruling["grade"], ruling["ruled_by"]) == ("strong", "weak", "a operator")
    assert stored["key_id"] in [key["id"] for key in api.items("/v1/keys")]
    assert (
        list(api.items("/v1/liability/rulings", key="XZ-2"))
        == [stored]
        == [api.get(f"/v1/liability/rulings/{stored['id']}")]
    )
    rows = [{**TIED, "id": "XZ-2"}, {**TIED, "id": "XZ-3"}, {**WEAK, "id": "XZ-2"}]
    graded = api.post(GRADES, {"rows": rows, "settings": {"key_column": "id"}})["rows"]
    assert [row["ruling"] and row["ruling"]["reason"] for row in graded] == [body["reason"], None, None]
    assert graded[0]["grade"] == "strong"
