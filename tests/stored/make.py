"""`python -m tests.stored.make` adds what this version stores, in a folder of its name. Run it once for a release."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import rocksense
from deploy import local
from rocksense import crack, failure, liability
from rocksense.formats.recordings.wav import write_wav
from rocksense.science.simulation import crack_sounds
from rocksense.workflows.crack.examples import write_simulated
from tests.stored.holdings import KEY, answers, holdings

HERE = Path(__file__).parent


def make_models(folder, scratch):
    """One of each kind, and a small input for each task."""
    specimens = failure.write_examples(scratch / "coal", count=3, duration_s=2)
    for kind in ("tensile", "shear"):
        write_simulated(scratch / f"{kind}.wav", crack_sounds.one_kind_test(kind, 5, 1.5, 0), 1.5, 0)
    (scratch / "clips.csv").write_text("recording,label\ntensile.wav,tensile\nshear.wav,shear\n")
    for recipe in ("paper", "auto"):
        failure.train(specimens, failure.TrainSettings(recipe=recipe))[0].save(folder / f"failure-{recipe}.model")
        crack.train(scratch / "clips.csv", crack.TrainSettings(recipe=recipe))[0].save(folder / f"crack-{recipe}.model")
    for method in ("monotone", "gwo-svm"):
        liability.train(None, liability.TrainSettings(method=method, repeats=1))[0].save(
            folder / f"liability-{method}.model"
        )
    coal = rocksense.open_recording(scratch / "coal" / "simulated-1.wav")
    write_wav(folder / "failure.wav", [coal.read(coal.samples - 200_000, coal.samples - 120_000)], 1e6, simulated=True)
    write_simulated(folder / "crack.wav", [crack_sounds.Event(0.15, "shear", 30)], 0.25, 1)
    shutil.copy(HERE.parent / "inputs" / "clean.csv", folder / "liability.csv")


def fill(client, folder):
    """Files, a specimen, a model, results, a label, a ruling, and a stream with its alarm."""
    model = client.request("POST", "/v1/models", content=(folder / "failure-paper.model").read_bytes()).json()["id"]
    recording, table = (
        {"file_ids": [client.upload(folder / "failure.wav")]},
        {"file_id": client.upload(folder / "liability.csv")},
    )
    client.post("/v1/specimens", {"name": "试样 1", "recording": recording, "load_log": table, "clock_offset_s": 1.5})
    client.run("/v1/failure/predictions", {"recording": recording, "model_id": model})
    client.run("/v1/liability/table-grades", {"table": table})
    client.post("/v1/uploads", {"name": "unfinished.wav", "bytes": 9})
    client.request("PUT", "/v1/crack/labels", json={"recording": recording, "start_s": 0.01, "label": "shear"})
    row = {"dt_ms": 172.8, "wet": 14.9, "ke": 1.56, "rc_mpa": 18.1}
    client.post("/v1/liability/rulings", {"key": "B-07", **row, "grade": "weak", "reason": "Its neighbours are weak"})
    alarms = {"threshold": 1e-9, "persistence": 1}
    stream = client.post(
        "/v1/failure/streams", {"model_id": model, "sample_rate_hz": 1e6, "channels": 1, "settings": alarms}
    )
    block = np.ascontiguousarray(rocksense.open_recording(folder / "failure.wav").read(0, 40_000)).tobytes()
    (alarm,) = client.request("PUT", f"/v1/failure/streams/{stream['id']}/blocks/0", content=block).json()["alarms"]
    client.post(f"/v1/failure/alarms/{alarm['id']}/acknowledge", {"note": "Seen"})
    client.result(client.post(f"/v1/failure/streams/{stream['id']}/close")["stream"]["job_id"])


if __name__ == "__main__":
    release = HERE / rocksense.__version__
    (release / "models").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        make_models(release / "models", Path(scratch))
        with local.embedded(Path(scratch), ROCKSENSE_ADMIN_KEY=KEY) as server, server.client(KEY) as client:
            fill(client, release / "models")
            expected = {
                "server": holdings(client),
                "models": {path.name: answers(path) for path in release.glob("models/*.model")},
            }
            subprocess.run(
                [local.BIN / "rocksense", "backup", release / "backup", "--data-dir", Path(scratch, "data")], check=True
            )
            server.processes["embedded"].popen.terminate()
            server.processes["embedded"].popen.wait()
        shutil.copytree(Path(scratch, "data"), release / "data", ignore=shutil.ignore_patterns("server.lock", "cache"))
    (release / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False), encoding="utf-8")
