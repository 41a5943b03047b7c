import json
import signal
import subprocess
import sys
import threading
import time

import pytest

from rocksense import crack, failure
from rocksense.formats.recordings.wav import write_wav
from tests.live_fixtures import RATE_HZ, assert_same_events, samples_of


def assert_as_predicted(watched, recording, model):
    batch = failure.predict(recording, model)
    assert batch["alarms"] and (watched["windows"], watched["alarms"]) == (batch["windows"], batch["alarms"])


@pytest.mark.parametrize(("model", "suffix"), [("auto", ".wav"), ("paper", ".wav"), ("hits", ".rsstream")])
def test_a_finished_file_is_replayed_and_equals_predict(cli, rig, model, suffix):
    recording = rig.recording.with_suffix(suffix)
    watched = cli("failure", "watch", recording, "--model", rig.models[model], "--json").json
    assert_as_predicted(watched, recording, rig.models[model])
    assert (watched["state"], watched["simulated"]) == ("alarm", True)


def test_a_paced_replay_shows_probability_state_and_delay(cli, rig, tmp_path):
    started, arguments = time.monotonic(), ("--speed", 4, "-o", tmp_path / "a.xlsx")
    out = cli("failure", "watch", rig.recording, "--model", rig.models["auto"], *arguments).out
    assert time.monotonic() - started >= len(rig.samples) / RATE_HZ / 4
    assert all(word in out for word in ("SAFE", "ALARM", "Alarm raised at", "probability", "delay", "SIMULATED"))
    assert (tmp_path / "a.xlsx").stat().st_size


def test_a_growing_wav_is_followed_until_it_is_idle(cli, rig, tmp_path):
    head, _, rest = rig.recording.read_bytes().partition(b"data")
    content, path = head + b"data" + bytes(4) + rest[4:], tmp_path / "growing.wav"

    def record():
        with path.open("wb", buffering=0) as file:
            for start in range(0, len(content), 333_333):
                file.write(content[start : start + 333_333])
                time.sleep(0.02)

    threading.Thread(target=record).start()
    outcome = cli("failure", "watch", path, "--model", rig.models["auto"], "--follow", "--idle-s", 1, "--json")
    assert_as_predicted(outcome.json, rig.recording, rig.models["auto"])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_standard_input_that_stalls_shows_no_data_and_ctrl_c_gives_the_result(rig):
    command = [sys.executable, "-m", "rocksense", "failure", "watch", "-", "--model", rig.models["auto"], "--json"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, "--raw-type", "int16", "--sample-rate-hz", "1e6"], **pipes) as process:
        process.stdin.write(rig.samples[:200_000].tobytes())
        process.stdin.flush()
        for state in (b"SAFE", b"NO DATA"):
            next(line for line in process.stderr if line.startswith(state))
        process.send_signal(signal.SIGINT)
        watched = json.load(process.stdout)
        assert process.wait() == 0
    assert watched["state"] == "no_data"
    assert watched["windows"] == failure.predict(rig.recording, rig.models["auto"])["windows"][:5]


def test_a_feed_that_goes_wrong_keeps_what_was_scored(cli, rig, tmp_path):
    samples = (rig.samples / 32768).astype("float32")
    samples[1_000_005] = float("nan")
    write_wav(tmp_path / "a.wav", [samples], RATE_HZ)
    outcome = cli("failure", "watch", tmp_path / "a.wav", "--model", rig.models["auto"], "--json")
    assert (outcome.code, len(outcome.json["windows"]), outcome.json["state"]) == (3, 25, "no_data")
    assert "not numbers" in outcome.json["errors"][0]["message"]


def test_bad_input_gets_a_message(cli, rig, tmp_path):
    write_wav(tmp_path / "slow.wav", [rig.samples[:9999]], 48_000)
    for arguments, message in [
        ([tmp_path / "slow.wav"], "slow.wav has a sample rate of 48,000 Hz"),
        ([tmp_path / "none.wav"], "does not exist"),
        ([tmp_path / "none.wav", "--follow", "--idle-s", 0.1], "No samples came"),
        ([rig.folder / "sound.csv", "--follow"], "`--follow` takes a WAV"),
        ([rig.recording, "--speed", 0], "`--speed` must be"),
        ([rig.recording, "--url", "nowhere"], "needs `--key`"),
    ]:
        outcome = cli("failure", "watch", *arguments, "--model", rig.models["auto"])
        assert outcome.code == 1 and message in outcome.err


def test_crack_watch_equals_predict(cli, crack_examples, crack_model, tmp_path):
    write_wav(tmp_path / "a.wav", [samples_of(crack_examples.recording)[2_000_000:2_600_000]], 192_000)
    crack_model.file.save(tmp_path / "a.model")
    arguments = ("crack", "watch", tmp_path / "a.wav", "--model", tmp_path / "a.model")
    assert_same_events(
        cli(*arguments, "--json").json["events"], crack.predict(tmp_path / "a.wav", crack_model)["events"]
    )
    assert "Event at" in cli(*arguments).out
