import time

from deploy import local
from deploy.processes import wait_until
from rocksense import failure
from tests.live_fixtures import OpenStream, blocks_of, gathered, watching


def test_streams_outlive_a_kill_and_watchers_do_not_hold_up_a_stop(rig, tmp_path):
    batch, blocks = failure.predict(rig.recording, rig.models["auto"]), blocks_of(rig.samples, 130_001)
    expected = {"windows": batch["windows"], "alarms": batch["alarms"], "events": []}
    with local.embedded(tmp_path) as server, server.client() as client:
        process, stream = server.processes["embedded"], OpenStream(client, rig.models["auto"])
        answers = stream.send_all(blocks[:5])
        body = {"recording": {"file_ids": [client.upload(rig.recording)]}, "model_id": stream.model_id}
        replay = f"/v1/failure/streams/{client.post('/v1/failure/replays', body)['id']}"
        wait_until(lambda: client.get(replay)["next_block"], "the replay to begin")
        process.kill()
        process.start().wait()

        assert gathered(answers + stream.send_all(blocks[5:], 5)) == expected
        with watching(client, replay) as events:
            assert gathered([each for each in events if each["type"] == "block"]) == expected
        stream.save()
        wait_until(lambda: client.get(replay)["file_id"], "the replay's file")
        wait_until(lambda: not list((tmp_path / "data/store/streams").iterdir()), "the blocks to be freed", 10)

        with watching(client, OpenStream(client, rig.models["auto"]).path) as events:
            next(events)
            started = time.monotonic()
            process.popen.terminate()
            assert all(each["type"] == "stream" for each in events)
            assert time.monotonic() - started < 4  # The server would cut the reply off at 5 s.
        process.popen.wait(30)
    assert "Traceback" not in process.log.read_text()
