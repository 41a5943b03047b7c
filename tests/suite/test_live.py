import json
import time
from concurrent.futures import ThreadPoolExecutor

from deploy.processes import wait_until
from rocksense import Client, failure
from tests.live_fixtures import OpenStream, blocks_of, gathered, watching, webhook

SETTINGS = {"persistence": 2}


def assert_undisturbed(rig, stream, answers):
    batch = failure.predict(rig.recording, rig.models["auto"], failure.AlarmSettings(**SETTINGS))
    assert gathered(answers) == {"windows": batch["windows"], "alarms": batch["alarms"], "events": []}
    assert [alarm["time_s"] for alarm in stream.alarms()] == [alarm["time_s"] for alarm in batch["alarms"]] != []
    content = stream.client.request("GET", f"/v1/files/{stream.save()}/content").content
    assert content.endswith(rig.samples.tobytes())


def test_a_kill_in_mid_stream_and_a_retry_give_the_undisturbed_results(suite, client, rig):
    blocks, service = blocks_of(rig.samples, 30_001), suite.processes["failure"]
    undisturbed = OpenStream(client, rig.models["auto"], settings=SETTINGS).send_all(blocks)
    alarming = next(answer["number"] for answer in undisturbed if answer["alarms"])
    with webhook(client) as (_, requests), suite.client(patience_s=120) as patient, ThreadPoolExecutor(1) as sender:
        stream = OpenStream(patient, rig.models["auto"], settings=SETTINGS)
        answers = stream.send_all(blocks[:alarming])

        # First with the block that raises the alarm on its way, and then with that block's answer lost.
        service.popen.suspend()
        retrying = sender.submit(stream.send, alarming, blocks[alarming])
        time.sleep(0.2)
        service.kill()
        service.start()
        lost = retrying.result()
        service.kill()
        service.start()
        answers += stream.send_all(blocks[alarming:], alarming)
        assert answers[alarming] == lost
        assert_undisturbed(rig, stream, answers)

        def announced():
            messages = [json.loads(body) for _, _, body in requests]
            return {each["id"]: each["data"]["id"] for each in messages if each["data"]["stream_id"] == stream.id}

        wait_until(lambda: len(announced()) >= len(stream.alarms()), "the webhook's messages")
        assert sorted(announced().values()) == sorted(alarm["id"] for alarm in stream.alarms())


def test_any_replica_takes_any_block_even_both_at_once(suite, client, rig):
    replica = suite.start_service("failure", replica="failure-replica")
    there = {"ROCKSENSE_FAILURE_URL": f"http://127.0.0.1:{suite.ports['failure-replica']}"}
    gateway = suite.start_service("gateway", replica="gateway-replica", **there)
    try:
        replica.wait()
        gateway.wait()
        stream, answers = OpenStream(client, rig.models["auto"], settings=SETTINGS), []
        with (
            Client(f"http://127.0.0.1:{suite.ports['gateway-replica']}", suite.key) as other,
            watching(other, stream.path) as events,
            ThreadPoolExecutor(2) as pool,
        ):
            for number, block in enumerate(blocks_of(rig.samples, 30_001)):
                doors = ([client], [other], [client, other])[number % 3]
                replies = [each.result() for each in [pool.submit(stream.send, number, block, door) for door in doors]]
                assert replies[0] == replies[-1]
                answers.append(replies[0])
            assert_undisturbed(rig, stream, answers)
            assert gathered([each for each in events if each["type"] == "block"]) == gathered(answers)
    finally:
        replica.kill()
        gateway.kill()
