import json
import re
import threading
import time
from contextlib import contextmanager
from itertools import count

import pytest
import soundfile
from playwright.sync_api import expect

from rocksense.formats.recordings.wav import write_wav
from tests.live_fixtures import WINDOW, OpenStream, blocks_of, receiver

MARKUP = '<img src=x onerror="alert(1)">'
#: Counts the tones that sound, and starts silent, as a browser does on a page that nobody has clicked.
EARS = """
window.tones = 0;
window.AudioContext = class extends AudioContext { constructor() { super(); this.suspend(); } };
window.OscillatorNode = class extends OscillatorNode {
  start() { window.tones++; super.start(); }
  stop() { window.tones--; super.stop(); }
};
"""


def state(page):
    return page.locator(".board").get_by_role("status")


def drawn_times(download, count):
    """The chart's exported times, once it has as many: it takes in new blocks only a few times a second."""
    deadline = time.monotonic() + 30
    while True:
        times = [float(line.split(b",")[1]) for line in download("Export: Failure probability", "CSV").splitlines()[1:]]
        if len(times) >= count or time.monotonic() > deadline:
            return times


@pytest.fixture(autouse=True)
def quiet_server(web_api):
    """No stream or alarm of another test is on the page."""
    for task in ("failure", "crack"):
        for stream in list(web_api.items(f"/v1/{task}/streams", status="open")):
            web_api.post(f"/v1/{task}/streams/{stream['id']}/close")
    for alarm in list(web_api.items("/v1/failure/alarms", acknowledged=False)):
        web_api.post(f"/v1/failure/alarms/{alarm['id']}/acknowledge")


@contextmanager
def quiet_feed(stream, rig):
    """Keeps sending the first window of the test, which is safe."""
    done, numbers = threading.Event(), count()

    def send():
        while not done.wait(0.2):
            stream.send(next(numbers), rig.samples[:WINDOW].tobytes())

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        done.set()
        sender.join()


def test_the_example_is_replayed_to_an_acknowledged_alarm(page, visit, web_api, rig, look):
    model_id = web_api.request("POST", "/v1/models", content=rig.models["auto"].read_bytes()).json()["id"]
    body = {"recording": {"file_ids": [web_api.upload(rig.recording)]}, "model_id": model_id}
    example = web_api.post("/v1/failure/predictions", body)
    alarms = web_api.result(example["id"])["alarms"]
    # Other tests' predictions may be older.
    oldest = {"items": [web_api.get(f"/v1/jobs/{example['id']}")], "next": None}
    page.route("**/v1/jobs?kind=failure.predict&status=succeeded*", lambda route: route.fulfill(json=oldest))
    visit("/nowhere")
    page.evaluate(f"() => {{ {EARS} }}")
    page.get_by_role("link", name="Live").click()
    expect(page.get_by_text("No stream is open")).to_be_visible()
    look("live-empty")

    page.get_by_role("button", name="Replay the failure example").click()
    expect(state(page)).to_have_text("ALARM")
    expect(page.get_by_text("Its recording is among the uploaded files.")).to_be_visible()
    expect(page.get_by_text("Sound is off")).to_be_visible()
    assert page.evaluate("tones") == 0
    look("live-alarm")
    page.get_by_role("button", name="Turn sound on").click()
    page.wait_for_function("() => tones > 0")

    page.locator(".board").get_by_label("Note").fill(MARKUP)
    everything = f"Acknowledge {len(alarms)} alarms" if len(alarms) > 1 else "Acknowledge"
    page.locator(".board").get_by_role("button", name=everything, exact=True).click()
    expect(state(page)).to_have_text("ENDED")
    page.wait_for_function("() => tones === 0")
    history = list(web_api.items("/v1/failure/alarms", stream_id=page.url.rsplit("/", 1)[1]))[::-1]
    assert [each["time_s"] for each in history] == pytest.approx([each["time_s"] for each in alarms])
    assert {(each["acknowledged_by"], each["note"]) for each in history} == {("web operator", MARKUP)}

    page.get_by_role("link", name="All streams").click()
    expect(page.get_by_role("row", name="simulated-4 replay").first).to_contain_text("SIMULATED")
    page.get_by_role("tab", name="Alarms").click()
    row = page.get_by_role("row", name="simulated-4 replay").first
    expect(row).to_contain_text(re.compile(r"web operator\d{4}-\d\d-\d\d \d\d:\d\d:\d\d" + re.escape(MARKUP)))
    look("live-history")


def test_a_stalled_feed_or_a_lost_server_is_never_safe(page, visit, web_api, rig, tolerated, look, download):
    tolerated.append("ERR_INTERNET_DISCONNECTED|ERR_NETWORK")
    stream = OpenStream(web_api, rig.models["auto"], name=MARKUP)
    channel = page.get_by_role("table", name="Channels").get_by_role("rowgroup")
    visit("/live")
    expect(state(page)).to_have_text("NO DATA")
    with quiet_feed(stream, rig):
        expect(state(page)).to_have_text("SAFE")
        look("live-streams")
        page.context.set_offline(True)
        expect(state(page)).to_have_text("NO DATA")
        page.context.set_offline(False)

        page.get_by_role("link", name=MARKUP).click()
        expect(page.get_by_text("Channels: 1")).to_be_visible()
        expect(state(page)).to_have_text("SAFE")
        expect(channel).to_contain_text("No fault found")
        look("live-safe")
        page.context.set_offline(True)
        expect(page.get_by_text("No connection to the server")).to_be_visible()
        expect(state(page)).to_have_text("NO DATA")
        assert "%" not in page.locator(".board").inner_text()
        page.context.set_offline(False)
        expect(state(page)).to_have_text("SAFE")
    expect(page.get_by_text("The feed has stalled")).to_be_visible()
    expect(state(page)).to_have_text("NO DATA")
    look("live-stalled")
    expect(channel).to_contain_text("NO DATA")
    blocks = stream.get()["next_block"]
    assert len(drawn_times(download, blocks)) == blocks


def test_a_broken_or_silent_reply_is_resumed_from_its_last_event(page, visit, web_api, rig, download):
    stream, asked = OpenStream(web_api, rig.models["auto"]), []
    stream.send_all([rig.samples[:WINDOW].tobytes()] * 6)
    safe = {**stream.get(), "state": "safe", "signal": "safe", "flags": []}
    web_api.post(f"{stream.path}/close")
    events = web_api.request("GET", f"{stream.path}/events").text.split("\n\n")
    begun = [f"data: {json.dumps({'type': 'stream', 'stream': safe})}", *[e for e in events if e.startswith("id:")][:4]]

    def break_off_then_keep_silent(route):
        asked.append(route.request.headers["last-event-id"])
        if len(asked) == 1:
            route.fulfill(body="\n\n".join([*begun, ""]), content_type="text/event-stream")
        elif len(asked) > 2:
            route.continue_()

    page.route("**/events", break_off_then_keep_silent)
    visit(f"/live/failure/{stream.id}")
    expect(page.get_by_text("No connection to the server")).to_be_visible()
    expect(state(page)).to_have_text("NO DATA")
    expect(page.get_by_text("Its recording is among the uploaded files.")).to_be_visible()
    assert asked == ["0", "4", "4"]
    assert drawn_times(download, 6) == pytest.approx([0.04 * number for number in range(6)])


def test_a_viewer_sees_an_alarm_and_cannot_acknowledge_it(page, visit, web_api, rig):
    stream = OpenStream(web_api, rig.models["auto"], name="rig 2")
    stream.send_all(blocks_of(rig.samples, 10 * WINDOW))
    visit("/live/alarms", role="viewer")
    expect(page.get_by_role("row", name="rig 2").first).to_contain_text("not yet")
    expect(page.get_by_role("button", name=re.compile(r"^Acknowledge( \d|$)"))).to_have_count(0)
    expect(page.get_by_role("tab")).to_have_text(["Streams", "Alarms"])
    page.get_by_role("alert").get_by_role("link", name="rig 2").click()
    expect(state(page)).to_have_text("ALARM")
    expect(page.get_by_text("Acknowledging takes an operator's key.")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile(r"^Acknowledge( \d|$)|End the stream"))).to_have_count(0)


def test_a_saved_specimen_is_replayed(page, visit, web_api, rig):
    model_id = web_api.request("POST", "/v1/models", content=rig.models["auto"].read_bytes()).json()["id"]
    recording, log = web_api.upload(rig.recording), web_api.upload(rig.recording.with_suffix(".csv"))
    body = {"name": "replayed", "recording": {"file_ids": [recording]}, "load_log": {"file_id": log}}
    specimen = web_api.post("/v1/specimens", body)
    visit("/live")
    page.get_by_label("A saved specimen").select_option(specimen["id"])
    page.get_by_role("combobox", name="Model").select_option(model_id)
    page.get_by_label("Speed").select_option("10")
    page.get_by_role("button", name="Start the replay").click()
    expect(state(page)).to_have_text("ALARM")
    expect(page.locator(".board")).to_contain_text("simulated-4 replay")


def test_a_dropped_recording_is_replayed_as_cracks(page, visit, crack_model_id, crack_examples, look, tmp_path):
    # Its cracks start at once, and it outlasts the test however slow the machine is.
    tensile = next(path for path, label in crack_examples.training.items() if label == "tensile")
    samples, rate_hz = soundfile.read(tensile, dtype="int16", always_2d=True)
    write_wav(tmp_path / "cracks.wav", [samples] * 12, rate_hz, simulated=True)
    visit("/live")
    page.get_by_label("The recording to replay").set_input_files(tmp_path / "cracks.wav")
    page.get_by_label("Watch for").select_option("crack")
    page.get_by_role("combobox", name="Model").select_option(crack_model_id)
    page.get_by_label("Speed").select_option("0.5")
    look("live-replay")
    page.get_by_role("button", name="Start the replay").click()
    expect(state(page)).to_have_text("LISTENING")
    expect(page.locator(".board")).to_contain_text(re.compile(r"Running share of shear\d+%"))
    expect(page.get_by_role("table", name="Events").get_by_role("cell", name="tensile").first).to_be_visible()
    look("live-cracks")
    for _ in ("asking", "confirming"):
        page.get_by_role("button", name="End the stream").last.click()
    expect(state(page)).to_have_text("ENDED")


def test_an_admin_adds_tries_and_deletes_a_webhook(page, visit, web_api, look):
    visit("/live/webhooks", role="admin")
    with receiver() as (url, requests):
        page.get_by_label("Name").fill("control room")
        page.get_by_label("Address").fill(url)
        page.get_by_role("button", name="Add the webhook").click()
        expect(page.get_by_label("Secret", exact=True)).to_have_value(re.compile("^whsec_"))
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_role("cell", name="Delivered")).to_be_visible()
        assert len(requests) == 1
        look("live-webhooks")
        page.get_by_role("button", name="Delete").click()
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(page.get_by_text("There is no webhook")).to_be_visible()
    assert list(web_api.items("/v1/webhooks")) == []
