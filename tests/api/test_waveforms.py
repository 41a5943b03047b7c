import numpy as np
import pytest

from rocksense import RocksenseError
from rocksense.formats.recordings.wav import write_wav

SAMPLES = np.random.default_rng(3).normal(0, 30, 2_000_000).astype(np.int16)
SAMPLES[1_234_567] = 16384


def test_a_viewer_zooms_in_on_paired_files_and_the_overview_goes_with_its_file(api, upload, keys, tmp_path):
    write_wav(wav := tmp_path / "zoomed.wav", [SAMPLES], 1_000_000)
    files = [upload("zoomed load.csv", b"Time (s),Load (kN)\n0,0\n1,-8\n2,-2\n"), api.upload(wav)]
    (pair,) = api.post("/v1/pairings", {"file_ids": files})["specimens"]
    body = {"name": pair["name"], "recording": {"file_ids": pair["recording_ids"]}}
    path = "/v1/specimens/" + api.post("/v1/specimens", body | {"load_log": {"file_id": pair["load_log_id"]}})["id"]

    def look(what, **params):
        return api.request("GET", f"{path}/{what}", params=params, headers=keys["viewer"]).json()

    assert (look("recording")["end_s"], look("load")["stress_state"]) == (2, [0, 1, 0.25])
    jobs = []
    for _ in range(2):
        with pytest.raises(RocksenseError, match="overview is not made"):
            look("waveform", start_s=0, end_s=2)
        jobs.append(look("overview")["job"]["id"])
        assert api.result(jobs[-1])["hits"] == 1
        assert look("overview") == {"drawable": True, "job": None}
        whole, close = look("waveform", start_s=0, end_s=2), look("waveform", start_s=1.2345605, end_s=1.2345705)
        assert (max(whole["high"]), whole["exact"], whole["hits"]["time_s"]) == (0.5, False, [1.234567])
        assert close["low"] == (SAMPLES[1_234_560:1_234_572] / 32768).tolist()
        for bad in (
            {"start_s": 1, "end_s": 1},
            {"start_s": 0, "end_s": 1, "channel": 2},
            {"start_s": "nan", "end_s": 1},
        ):
            assert api.http.get(f"{path}/waveform", params=bad).status_code == 422
        api.request("DELETE", f"/v1/files/{files[1]}")
        with pytest.raises(RocksenseError, match="was deleted"):
            look("waveform", start_s=0, end_s=2)
        api.upload(wav)
    assert jobs[0] != jobs[1]
    api.request("DELETE", path)
