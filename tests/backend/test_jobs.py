"""The jobs table's rules, with messages delivered and workers killed by hand."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

from rocksense.backend import storing
from rocksense.backend.database import find, new_id
from rocksense.backend.files import stored_recording
from rocksense.backend.jobs import queue
from rocksense.backend.jobs.results import read_result
from rocksense.backend.jobs.run import job
from rocksense.backend.jobs.sweeper import sweep
from rocksense.backend.jobs.worker import execute
from rocksense.backend.problems import BusyError
from rocksense.backend.schemas import Body, RecordingRef
from rocksense.backend.tables.base import now
from rocksense.backend.tables.core import JobRow, UploadRow
from rocksense.errors import ConflictError, InputError, UnavailableError
from rocksense.formats.recordings.wav import write_wav
from rocksense.services.features.extract import extract
from rocksense.workflows.extraction import Extraction

QUEUES = ["test", "trainer", *extract.queues]


class Nothing(Body):
    pass


def scripted(*steps):
    """A kind of job whose successive runs are these functions."""
    remaining = iter(steps)

    @job("test.scripted", "test")
    def work(run: object, params: Nothing) -> dict:
        return {"value": next(remaining)(run)}

    return work


def deliver(backend, *kinds):
    """Run every message, and those that it leads to. Gives the messages."""
    delivered = []
    while backend.dispatcher.messages:
        delivered.append(backend.dispatcher.messages.pop(0))
        execute(backend, {kind.name: kind for kind in kinds}, delivered[-1][0], lambda: False)
    return delivered


def look(backend, job_id):
    with backend.database.read() as session:
        return find(session, JobRow, job_id)


def time_passes(backend):
    with backend.database.write() as session:
        queue.change(session, due_at=now())
    sweep(backend, QUEUES)


def die(run):
    raise SystemExit


def test_repeated_messages_run_a_job_once(backend):
    runs = []
    kind = scripted(*[runs.append] * 8)
    job_id = kind.submit(backend, Nothing()).id
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: execute(backend, {kind.name: kind}, job_id, lambda: False), range(8)))
    assert len(runs) == 1 and look(backend, job_id).status == "succeeded"


def test_a_job_accepted_while_the_broker_is_down_is_sent_later(backend):
    kind, backend.dispatcher.down = scripted(lambda run: 1), True
    job_id = kind.submit(backend, Nothing()).id
    backend.dispatcher.down = False
    sweep(backend, QUEUES)
    deliver(backend, kind)
    assert read_result(backend, job_id) == {"value": 1}


def test_a_lost_message_is_sent_again_but_not_at_every_sweep(backend):
    job_id = scripted().submit(backend, Nothing()).id
    backend.dispatcher.messages.clear()
    time_passes(backend)
    sweep(backend, QUEUES)
    assert backend.dispatcher.messages == [(job_id, "test")]


def test_a_job_that_always_kills_its_worker_fails_with_a_reason_and_can_be_retried(backend):
    kind = scripted(die, die, lambda run: 1)
    job_id = kind.submit(backend, Nothing()).id
    for _ in range(2):
        with pytest.raises(SystemExit):
            deliver(backend, kind)
        time_passes(backend)
    with pytest.raises(InputError, match="worker died or stopped answering 2 times"):
        read_result(backend, job_id)
    queue.retry(backend, job_id)
    deliver(backend, kind)
    assert read_result(backend, job_id) == {"value": 1}


def test_a_worker_that_lost_its_lease_leaves_no_second_result(backend):
    def stall(run):
        time_passes(backend)
        deliver(backend, kind)
        return "late"

    kind = scripted(stall, lambda run: "first")
    job_id = kind.submit(backend, Nothing()).id
    deliver(backend, kind)
    assert read_result(backend, job_id) == {"value": "first"}
    assert len(list(backend.store.list_keys("results/"))) == 1


def test_an_outage_or_a_stop_costs_no_attempt(backend, monkeypatch):
    def outage(run):
        raise UnavailableError("The store is down.")

    monkeypatch.setattr("rocksense.backend.jobs.worker._OUTAGE_PAUSE_S", 0)
    kind = scripted(lambda run: run.progress("Working", 0.5), outage, outage, lambda run: 1)
    job_id = kind.submit(backend, Nothing()).id
    execute(backend, {kind.name: kind}, job_id, stopping=lambda: True)
    for _ in range(3):
        deliver(backend, kind)
        sweep(backend, QUEUES)
    assert (look(backend, job_id).status, look(backend, job_id).attempts) == ("succeeded", 1)


def test_a_running_job_is_stopped_by_cancelling(backend):
    def until_stopped(run):
        queue.cancel(backend, run.job_id)
        while True:
            run.progress("Working", 0.5)

    kind = scripted(until_stopped)
    job_id = kind.submit(backend, Nothing()).id
    deliver(backend, kind)
    with pytest.raises(ConflictError, match="cancelled"):
        read_result(backend, job_id)


def test_a_fault_fails_the_job_and_keeps_its_text_to_the_log(backend):
    kind = scripted(lambda run: {}["a secret"])
    job_id = kind.submit(backend, Nothing()).id
    deliver(backend, kind)
    error = look(backend, job_id).error
    assert error["code"] == "internal_error" and "secret" not in error["detail"]


def test_the_backlog_is_limited(backend):
    kind = scripted()
    first, *_ = (kind.submit(backend, Nothing()) for _ in range(5))
    with pytest.raises(BusyError):
        kind.submit(backend, Nothing())
    assert kind.submit(backend, Nothing(), job_id=first.id).seq == first.seq


@dataclass(frozen=True)
class Sums(Extraction):
    __module__ = "rocksense.workflows.sums"
    title = "Summing"
    broken_from: int = 1000

    def spans(self, recording):
        return [(block.start, block.stop) for block in recording.blocks(100)]

    def run(self, recording, span, progress):
        if span[0] >= self.broken_from:
            raise InputError("`--gain-db` is needed.", code="missing_option")
        return {"sums": recording.read(*span).sum(axis=0)}


class Summing(Body):
    recording: RecordingRef
    broken_from: int = 1000


def add_up(run: object, params: Summing) -> list:
    return run.extract([(stored_recording(run.backend, params.recording), Sums(params.broken_from))])[0]["sums"]


PREDICT, TRAIN = job("test.predict", "test")(add_up), job("test.train", "trainer")(add_up)
KINDS = (PREDICT, TRAIN, extract)


@pytest.fixture
def recording(backend, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, Sums.__module__, type("module", (), {"Sums": Sums}))
    write_wav(tmp_path / "a.wav", [np.repeat(np.int16([1, 2, 3]), 100)[:, None]], 1000)
    content = (tmp_path / "a.wav").read_bytes()
    upload = storing.begin_upload(backend, new_id(), "a.wav", len(content), None)
    sha256 = storing.store_part(backend, upload, 0, content)
    return RecordingRef(file_ids=[storing.finish_upload(backend, upload.id, sha256, len(content), [sha256]).id])


def test_chunks_run_apart_join_in_order_and_are_cached(backend, recording):
    first = TRAIN.submit(backend, Summing(recording=recording)).id
    assert [lane for _, lane in deliver(backend, *KINDS)] == ["trainer", *["features-for-training"] * 3, "trainer"]
    second = PREDICT.submit(backend, Summing(recording=recording)).id
    assert len(deliver(backend, *KINDS)) == 1
    assert read_result(backend, first) == read_result(backend, second) == [100, 200, 300]


def start(backend, kind, params):
    """Run a job until it waits, and give its id and the messages for its chunks."""
    job_id = kind.submit(backend, params).id
    execute(backend, {kind.name: kind}, job_id, lambda: False)
    assert look(backend, job_id).status == "waiting"
    messages, backend.dispatcher.messages = backend.dispatcher.messages[1:], []
    return job_id, messages


def test_a_prediction_never_waits_in_the_queue_of_training(backend, recording):
    training, _ = start(backend, TRAIN, Summing(recording=recording))
    prediction, backend.dispatcher.messages = start(backend, PREDICT, Summing(recording=recording))
    queue.cancel(backend, training)
    assert {lane for _, lane in deliver(backend, *KINDS)} == {"features", "test"}
    assert read_result(backend, prediction) == [100, 200, 300]


def test_cancelling_takes_the_chunks_along(backend, recording):
    job_id, messages = start(backend, TRAIN, Summing(recording=recording))
    queue.cancel(backend, job_id)
    assert {look(backend, chunk_id).status for chunk_id, _ in messages} == {"cancelled"}
    queue.retry(backend, job_id)
    deliver(backend, *KINDS)
    assert read_result(backend, job_id) == [100, 200, 300]


def test_a_chunks_error_becomes_the_jobs(backend, recording):
    job_id = PREDICT.submit(backend, Summing(recording=recording, broken_from=100)).id
    deliver(backend, *KINDS)
    assert look(backend, job_id).error == {"code": "missing_option", "detail": "`gain_db` is needed."}


def test_deleting_a_file_waits_for_its_jobs_then_frees_all_but_their_results(backend, recording):
    job_id = PREDICT.submit(backend, Summing(recording=recording)).id
    with pytest.raises(ConflictError, match=job_id):
        storing.delete_file(backend, recording.file_ids[0])
    deliver(backend, *KINDS)
    storing.delete_file(backend, recording.file_ids[0])
    assert list(backend.store.list_keys()) == [look(backend, job_id).result_key]
    assert read_result(backend, job_id) == [100, 200, 300]


def test_abandoned_parts_and_duplicates_are_cleared(backend, recording):
    before = list(backend.store.list_keys())
    duplicate, abandoned = (storing.begin_upload(backend, new_id(), "b.wav", 4, None) for _ in range(2))
    hashes = [storing.store_part(backend, upload, 0, b"part") for upload in (duplicate, abandoned)]
    storing.finish_upload(backend, duplicate.id, recording.file_ids[0], 4, hashes[:1])
    storing.drop_abandoned_uploads(backend)
    assert len(list(backend.store.list_keys())) == len(before) + 1

    with backend.database.write() as session:
        session.query(UploadRow).update({"touched_at": now().replace(year=2020, day=1)})
    storing.drop_abandoned_uploads(backend)
    assert list(backend.store.list_keys()) == before
