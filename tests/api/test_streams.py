import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from itertools import islice, takewhile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from deploy.processes import wait_until
from rocksense import RocksenseError, failure, open_recording
from tests.live_fixtures import (
    HITS,
    RATE_HZ,
    WINDOW,
    OpenStream,
    assert_same_events,
    blocks_of,
    gathered,
    hits_of,
    packed,
    samples_of,
    watching,
)

LENGTH = 130_001


@pytest.fixture
def stream(api, rig):
    return OpenStream(api, rig.models["auto"])


def refusal(call, *arguments, **options):
    with pytest.raises(RocksenseError) as caught:
        call(*arguments, **options)
    return caught.value.code


def assert_predicts_the_same(api, stream, answers):
    body = {"recording": {"file_ids": [stream.save()]}, "model_id": stream.model_id}
    batch, live = api.run("/v1/failure/predictions", body), gathered(answers)
    assert batch["alarms"] and batch["simulated"]
    assert (live["windows"], live["alarms"]) == (batch["windows"], batch["alarms"])
    return batch


def test_blocks_repeats_and_a_gap_end_as_a_recording_that_predicts_the_same(api, rig, stream, tmp_path):
    blocks = blocks_of(rig.samples, LENGTH)
    answers = stream.send_all(blocks[:3])
    assert stream.send(1, blocks[1]) == answers[1]
    assert refusal(stream.send, 1, blocks[2]) == "block_differs"
    assert refusal(stream.send, 4, blocks[4]) == "gap_of_unknown_length"
    answers.append(stream.send(4, blocks[4], start_s=4 * LENGTH / RATE_HZ))
    assert answers[-1]["gap"] == {"start_s": 3 * LENGTH / RATE_HZ, "end_s": 4 * LENGTH / RATE_HZ, "missing_blocks": 1}
    assert refusal(stream.send, 3, blocks[3]) == "block_too_late"
    answers += stream.send_all(blocks[5:], 5)

    batch = assert_predicts_the_same(api, stream, answers)
    assert [{name: kept[name] for name in batch["alarms"][0]} for kept in stream.alarms()] == batch["alarms"]
    assert any("never arrived" in note for note in batch["notes"])
    assert stream.send(2, blocks[2]) == answers[2]
    assert refusal(stream.send, len(blocks), blocks[0]) == "stream_closed"
    saved = stream.get()
    assert (saved["status"], saved["gaps"], stream.save()) == ("saved", 1, saved["file_id"])
    (tmp_path / "kept").write_bytes(api.request("GET", f"/v1/files/{saved['file_id']}/content").content)
    assert samples_of(tmp_path / "kept").tobytes() == b"".join(blocks[:3] + blocks[4:])
    assert open_recording(tmp_path / "kept").channels == open_recording(rig.recording).channels


def test_a_hit_stream_is_safe_while_quiet_and_can_be_trained_on(api, rig):
    stream, hits = OpenStream(api, rig.models["hits"], **asdict(HITS)), hits_of(rig.samples)
    assert (stream.get()["state"], stream.send(0, b"")["state"]) == ("no_data", "safe")
    answers = stream.send_all([packed(hits[:7]), b"", packed(hits[7:])], 1)
    assert_predicts_the_same(api, stream, answers)
    files = {4: stream.get()["file_id"], 1: api.upload(rig.folder / "simulated-1.rsstream")}
    specimens = [
        {
            "name": f"live {number}",
            "recording": {"file_ids": [file_id]},
            "load_log": {"file_id": api.upload(rig.folder / f"simulated-{number}.csv")},
            "clock_offset_s": 0,
        }
        for number, file_id in files.items()
    ]
    assert api.run("/v1/failure/trainings", {"specimens": specimens, "settings": {"recipe": "paper"}})["simulated"]


def test_an_alarm_stays_until_someone_acknowledges_it(api, keys, rig, stream):
    stream.send_all(blocks_of(rig.samples, 10**6))
    api.post(f"{stream.path}/close")
    assert (stream.get()["state"], stream.get()["signal"]) == ("alarm", "no_data")
    for alarm in stream.alarms(acknowledged=False):
        path = f"/v1/failure/alarms/{alarm['id']}/acknowledge"
        assert api.http.post(path, headers=keys["viewer"]).status_code == 403
        first = api.http.post(path, headers=keys["operator"], json={"note": "Loading stopped."}).json()
        assert (first["acknowledged_by"], first["note"]) == ("a operator", "Loading stopped.")
        assert first["acknowledged_at"] >= first["created_at"] and api.post(path) == first
    assert stream.get()["state"] == "no_data"
    assert stream.alarms(acknowledged=True) == stream.alarms() != []


def test_a_stalled_feed_shows_no_data_within_two_seconds(api, rig, stream):
    with watching(api, stream.path) as events:
        assert next(events)["stream"]["state"] == "no_data"
        assert stream.send(0, rig.samples[:WINDOW].tobytes())["state"] == "safe"
        stopped, states = time.monotonic(), (each["stream"] for each in events if each["type"] == "stream")
        next(each for each in states if each["state"] == "safe")
        assert next(each for each in states if each["state"] == "no_data")["flags"] == ["stalled"]
        assert time.monotonic() - stopped < 2
    assert stream.get()["state"] == "no_data"


def test_a_watcher_resumes_where_it_was_and_is_told_of_the_end(api, rig, stream):
    blocks = blocks_of(rig.samples, WINDOW)
    answers = stream.send_all(blocks[:2])
    with watching(api, stream.path) as events:
        seen = [next(each for each in events if each["id"])]
    answers += stream.send_all(blocks[2:-1], 2)
    with watching(api, stream.path, headers={"Last-Event-ID": seen[0]["id"]}) as events:
        answers += [stream.send(len(blocks) - 1, blocks[-1]), api.post(f"{stream.path}/close")["last"]]
        *rest, end = events
    seen += [each for each in rest if each["id"]]
    assert end["type"] == "end"
    assert [int(each.pop("id")) for each in seen] == list(range(1, len(seen) + 1))
    assert [each for each in seen if each["type"] == "block"] == answers
    assert [each["alarm"]["id"] for each in seen if each["type"] == "alarm"] == [a["id"] for a in stream.alarms()]


def test_a_watcher_whose_key_is_revoked_is_cut_off(api, server, stream):
    key = api.post("/v1/keys", {"name": "a visitor", "role": "viewer"})
    with server.client(key["secret"]) as visitor, watching(visitor, stream.path) as events:
        next(events)
        api.request("DELETE", f"/v1/keys/{key['id']}")
        assert len(list(islice(events, 10))) < 10


def test_a_watcher_that_never_reads_holds_up_nobody(api, server, rig):
    stream, waveform = OpenStream(api, rig.models["hits"], **asdict(HITS)), rig.samples[:16, 0]
    request = f"GET {stream.path}/events HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {server.key}\r\n\r\n"
    with ExitStack() as stack:
        for _ in range(45):  # More than the server has threads.
            stuck = stack.enter_context(socket.socket())
            stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            stuck.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)  # Keeps the server's buffer small too.
            stuck.connect(("127.0.0.1", api.http.base_url.port))
            stuck.sendall(request.encode())
        with server.client() as plain, watching(plain, stream.path) as events:
            for number in range(4):
                stream.send(number, packed([(number, hit % 2, waveform) for hit in range(2000)]), plain)
                assert next(each for each in events if each["type"] == "block")["number"] == number


def test_a_sender_that_does_not_wait_is_slowed_and_loses_nothing(api, server, rig, stream):
    blocks, refusals = blocks_of(rig.samples, LENGTH), []

    def slowly(content):
        yield content[:9]
        wait_until(lambda: refusals, "a later block to be refused", 10)
        yield content[9:]

    def send(number):
        time.sleep(0.1 * (number > 0))
        while True:
            params, content = {"start_s": number * LENGTH / RATE_HZ}, blocks[number] if number else slowly(blocks[0])
            reply = client.http.put(f"{stream.path}/blocks/{number}", content=content, params=params)
            if reply.status_code != 429:
                return reply.raise_for_status().json()
            refusals.append((reply.json()["code"], reply.headers["retry-after"]))
            time.sleep(0.1)

    with server.client() as client, ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(send, range(len(blocks))))
    assert set(refusals) == {("slow_down", "1")}
    assert gathered(answers)["windows"] == failure.predict(rig.recording, rig.models["auto"])["windows"]


def test_a_stream_that_nobody_closes_is_kept(api, rig):
    stream = OpenStream(api, rig.models["auto"], close_after_s=2)
    stream.send(0, rig.samples[:999].tobytes())
    assert api.get(f"/v1/files/{wait_until(lambda: stream.get()['file_id'], 'the file', 30)}")["bytes"] > 2 * 999
    assert "without a block" in stream.get()["error"]


def test_what_a_model_cannot_serve_is_refused_at_the_opening(api, rig, stream):
    assert refusal(OpenStream, api, rig.models["auto"], sample_rate_hz=48_000) == "wrong_sample_rate"
    assert refusal(OpenStream, api, rig.models["auto"], gain_db=40) == "wrong_calibration"
    assert refusal(api.get, f"/v1/crack/streams/{stream.id}") == "not_found"
    assert stream.id in [each["id"] for each in api.items("/v1/failure/streams", status="open")]
    assert stream.save() is None


def test_the_server_replays_a_recording_at_its_pace(api, rig, stream):
    body = {"recording": {"file_ids": [api.upload(rig.recording)]}, "model_id": stream.model_id, "speed": 3}
    started = time.monotonic()
    with watching(api, f"/v1/failure/streams/{api.post('/v1/failure/replays', body)['id']}") as events:
        answers = [each for each in takewhile(lambda each: each["type"] != "end", events) if each["type"] == "block"]
    assert time.monotonic() - started >= len(rig.samples) / RATE_HZ / 3
    batch = failure.predict(rig.recording, rig.models["auto"])
    assert gathered(answers) == {"windows": batch["windows"], "alarms": batch["alarms"], "events": []}


def test_watch_on_a_server_equals_predict(cli, server, rig):
    arguments = (rig.recording, "--model", rig.models["paper"], "--json")
    watched = cli("failure", "watch", *arguments, "--url", server.url, "--key", server.key).json
    batch = cli("failure", "predict", *arguments).json
    assert watched["stream_id"] and (watched["windows"], watched["alarms"]) == (batch["windows"], batch["alarms"])


def test_a_sound_stream_gives_each_cracks_type(api, crack_examples, crack_model):
    stream = OpenStream(api, crack_model.file.content, "crack", sample_rate_hz=192_000, channels=2)
    answers = stream.send_all(blocks_of(samples_of(crack_examples.recording)[2_000_000:2_600_000], 50_000))
    assert answers[-1]["state"] == "listening" and answers[-1]["running_share"] is not None
    answers.append(api.post(f"{stream.path}/close")["last"])
    batch = api.run("/v1/crack/predictions", {"recording": {"file_ids": [stream.save()]}, "model_id": stream.model_id})
    assert_same_events(gathered(answers)["events"], batch["events"])


def test_the_manuals_sender_works(server, rig, stream):
    manual = (Path(__file__).parents[2] / "docs/live.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(# send\.py.*?)```", manual, re.DOTALL)[1]
    arguments = [server.url, server.key, stream.model_id, rig.recording]
    lines = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True).stdout
    assert "safe" in lines and "alarm" in lines and re.search("[0-9a-f]{64}", lines)


def test_a_block_whose_link_dropped_in_silence_holds_up_no_later_one(server, rig, stream):
    blocks, address = blocks_of(rig.samples, LENGTH), urlsplit(server.url)
    head = f"PUT {stream.path}/blocks/0 HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {server.key}\r\n"
    with socket.create_connection((address.hostname, address.port)) as dropped:
        dropped.sendall(f"{head}Content-Length: 9\r\n\r\n1".encode())
        assert [answer["number"] for answer in stream.send_all(blocks[:3])] == [0, 1, 2]


def test_a_deleted_stream_leaves_its_file_and_its_alarms(api, rig, stream):
    stream.send_all(blocks_of(rig.samples, LENGTH))
    file_id, alarms = stream.save(), stream.alarms()
    assert alarms and refusal(api.request, "DELETE", stream.path) == "stream_in_use"
    seen = [api.post(f"/v1/failure/alarms/{alarm['id']}/acknowledge", {}) for alarm in alarms]
    api.request("DELETE", stream.path)
    assert refusal(stream.get) == "not_found"
    assert [api.post(f"/v1/failure/alarms/{alarm['id']}/acknowledge", {}) for alarm in alarms] == seen
    assert api.get(f"/v1/files/{file_id}")["deleted_at"] is None
