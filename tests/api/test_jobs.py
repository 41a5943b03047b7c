import io
import zipfile

import numpy as np
import pytest

from rocksense import RocksenseError
from rocksense.formats.recordings.wav import write_wav

LONG = ("/v1/liability/comparisons", {"settings": {"repeats": 50}})


@pytest.fixture(scope="module")
def recording(api, tmp_path_factory):
    path = tmp_path_factory.mktemp("jobs") / "=noise.wav"
    write_wav(path, [np.random.default_rng(0).integers(-99, 99, (5000, 2), np.int16)], 48_000)
    return {"file_ids": [api.upload(path)]}


def test_a_job_is_accepted_followed_and_exported(api, recording):
    accepted = api.request("POST", "/v1/inspections", json={"recording": recording})
    assert accepted.status_code == 202
    location = accepted.headers["location"]
    result = api.get(f"{location}/result", wait=60)
    assert (result["sample_rate_hz"], result["channels"], result["samples"]) == (48_000, 2, 5000)
    job = api.get(location)
    assert (job["status"], job["progress"], job["params"]["recording"]["file_ids"]) == (
        "succeeded",
        1,
        recording["file_ids"],
    )
    assert job["id"] in [each["id"] for each in api.items("/v1/jobs", kind="recording.inspect", status="succeeded")]
    assert api.request("GET", f"{location}/result", params={"format": "csv"}).text.count("continuous,wav,48000") == 1
    assert zipfile.is_zipfile(io.BytesIO(api.request("GET", f"{location}/result", params={"format": "xlsx"}).content))
    assert api.http.post(f"{location}/cancel").status_code == api.http.post(f"{location}/retry").status_code == 409


def test_a_retried_request_makes_one_job(api, recording):
    first, second = (
        api.request("POST", "/v1/inspections", json={"recording": recording}, idempotency_key="one").json()
        for _ in "12"
    )
    assert first["id"] == second["id"]


def test_a_file_that_is_no_recording_fails_its_job_with_the_cause(api, upload):
    job = api.post("/v1/inspections", {"recording": {"file_ids": [upload("holiday.wav", b"GIF89a" * 50)]}})
    with pytest.raises(RocksenseError, match=r"holiday\.wav"):
        api.result(job["id"])
    assert api.get(f"/v1/jobs/{job['id']}")["status"] == "failed"


def test_training_holds_up_no_prediction_and_can_be_cancelled_and_retried(api, upload):
    trainings = [f"/v1/jobs/{api.post(*LONG)['id']}" for _ in range(3)]
    table = {"file_id": upload("one.csv", b"dt_ms,wet,ke,rc_mpa\n5,30,60,90\n")}
    assert api.run("/v1/liability/table-grades", {"table": table})["rows"][0]["grade"] == "strong"

    metrics = api.request("GET", "/metrics").text
    assert 'rocksense_queue_depth{queue="trainer",status="queued"} 0.0' not in metrics
    assert 'rocksense_oldest_job_age_seconds{queue="trainer",status="queued"}' in metrics
    assert 'rocksense_requests_total{method="POST",route="/v1/liability/comparisons",status="202"}' in metrics

    assert api.http.get(f"{trainings[0]}/result").json()["code"] == "no_result"
    assert [api.post(f"{path}/cancel")["status"] for path in trainings[::-1]] == ["cancelled"] * 3
    assert api.post(f"{trainings[0]}/retry")["status"] == "queued"
    api.post(f"{trainings[0]}/cancel")


def test_a_table_is_previewed_at_once(api, upload):
    table = {"file_id": upload("seams.csv", b"Seams\nDT [s];WET;KE;Rc [kPa]\n0,038;6,4;7,1;21500\n")}
    assert api.post("/v1/tables/preview", {"table": table})["rows"][0]["values"]["rc_mpa"] == 21.5


def test_a_table_of_specimens_makes_the_server_read_no_other_file(api, upload, tmp_path):
    (tmp_path / "private.csv").write_text("time_s,load_kn\n0,31337\n")
    content = f"specimen,recording,load_log\nA,{tmp_path}/private.csv,{tmp_path}/private.csv\n"
    preview = api.post("/v1/tables/preview", {"table": {"file_id": upload("specimens.csv", content.encode())}})
    assert preview["row_count"] == 1 and "31337" not in str(preview["rows"]).replace(str(tmp_path), "")
