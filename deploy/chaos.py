"""Mixed jobs on the suite while each of its parts is killed in turn, checked against an undisturbed run."""

import time
from concurrent.futures import ThreadPoolExecutor

from rocksense.workflows import crack, failure
from rocksense.workflows.crack import examples as crack_examples

VICTIMS = ("features", "rabbitmq", "postgres", "minio", "gateway", "trainer")
_OUTAGE_S = 1.5


def _make_work(folder, count):
    """The models, and each job as (route, file, rest of the body).

    No two jobs share their features, and no result depends on what else a server holds, as grades do on its rulings.
    """
    table = failure.write_examples(folder / "training", count=3, duration_s=2)
    failure_model, _ = failure.train(table, failure.TrainSettings(recipe="paper"))
    crack_model, _ = crack.train(crack_examples.write_examples(folder / "sounds").clips)
    coal = failure.write_examples(folder / "coal", seed=1, count=-(-count // 5), duration_s=2).parent
    work = []
    for number in range(count):
        turn, kind = divmod(number, 5)
        recording = coal / f"simulated-{turn + 1}.wav"
        if kind == 0:
            work.append(("/v1/failure/predictions", recording, {"model_id": failure_model.id}))
        elif kind == 1:
            work.append(("/v1/inspections", recording, {}))
        elif kind == 2:
            work.append(("/v1/liability/trainings", None, {"settings": {"seed": number, "repeats": 1}}))
        elif kind == 3:
            work.append(("/v1/liability/indices", recording.with_suffix(".csv"), {"shape": {"diameter_mm": 50}}))
        else:
            events = crack_examples.crack_sounds.one_kind_test("shear", 3, 1.0, number)
            crack_examples.write_simulated(path := folder / f"sound-{number}.wav", events, 1.0, number)
            work.append(("/v1/crack/predictions", path, {"model_id": crack_model.id}))
    return [failure_model, crack_model], work


def _submit(client, route, path, body):
    if path is not None:
        file_id = client.upload(path)
        body = body | (
            {"curve": {"file_id": file_id}} if path.suffix == ".csv" else {"recording": {"file_ids": [file_id]}}
        )
    return client.post(route, body)["id"]


def _kill_and_restart(process):
    process.kill()
    time.sleep(_OUTAGE_S)
    process.start().wait()


def disturb(suite, undisturbed, folder, count):
    """Raises AssertionError unless every job has exactly one result, equal to the ``undisturbed`` server's.

    Gives, for each victim, how many jobs were unfinished when it was killed.
    """
    models, work = _make_work(folder, count)
    with undisturbed.client() as calm, suite.client(patience_s=240) as client:
        for model in models:
            for each in (calm, client):
                each.request("POST", "/v1/models", content=model.content)
        expected = [calm.result(job_id) for job_id in [_submit(calm, *job) for job in work]]

        before, submissions, unfinished = {job["id"] for job in client.items("/v1/jobs")}, [], {}
        share = -(-count // len(VICTIMS))
        with ThreadPoolExecutor(4) as pool:
            for turn, victim in enumerate(VICTIMS):
                batch = [pool.submit(_submit, client, *job) for job in work[turn * share : (turn + 1) * share]]
                submissions += batch
                batch[len(batch) // 2].result()  # Half are accepted, and the rest are on their way.
                unfinished[victim] = sum(job["finished_at"] is None for job in client.items("/v1/jobs"))
                _kill_and_restart(suite.processes[victim])
        job_ids = [submission.result() for submission in submissions]
        for job, job_id, wanted in zip(work, job_ids, expected, strict=True):
            assert client.result(job_id) == wanted, job
        jobs = [job for job in client.items("/v1/jobs") if job["id"] not in before and job["kind"] != "ingest.complete"]
        assert sorted(job["id"] for job in jobs) == sorted(job_ids), "a retried request made a second job"
    return unfinished
