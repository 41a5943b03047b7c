from dataclasses import replace
from functools import partial
from itertools import cycle, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocksense import InputError, crack, failure, open_recording
from rocksense.formats.model_file import read_model
from rocksense.formats.recordings.stream_file import header
from rocksense.science.recording import Channel, Segment
from rocksense.workflows.live.crack import CrackMonitor
from rocksense.workflows.live.failure import FailureMonitor
from rocksense.workflows.live.feeds import layout_of
from rocksense.workflows.live.monitor import Block
from tests.live_fixtures import HITS, RATE_HZ, WINDOW, assert_same_events, gathered, hits_of, packed, samples_of


def cut(items, sizes):
    edges = [0]
    for size in cycle(sizes):
        edges.append(edges[-1] + size)
        if edges[-1] >= len(items):
            return [items[start:stop] for start, stop in pairwise(edges)]
    raise AssertionError


def live(make, blocks, hand_over_every=0):
    """Feed blocks, or (block, start) pairs. Every so many, a new monitor takes over from the saved state."""
    monitor, fed, answers = make(), bytearray(), []

    def last_bytes(end, count):
        return bytes(fed[end - count : end])

    for number, block in enumerate(blocks):
        content, start_s = block if isinstance(block, tuple) else (block, None)
        if hand_over_every and number % hand_over_every == 0:
            saved, monitor = monitor.save(), make()
            monitor.restore(saved, partial(last_bytes, len(fed)))
        answers.append(monitor.feed(Block(number, content, start_s)))
        fed += content
    return [*answers, monitor.finish()]


def two_channels(rig):
    layout = layout_of(open_recording(rig.recording))
    layout = replace(layout, channels=(layout.channels[0], replace(layout.channels[0], name="2")))
    return layout, np.column_stack([rig.samples, np.roll(rig.samples, 777)])


def monitors(rig, name, layout, alarms=None):
    model = failure.load(read_model(rig.models[name]))
    return lambda: FailureMonitor(model, layout, alarms)


SIZES = st.lists(st.integers(1, 3 * WINDOW) | st.sampled_from([1, WINDOW - 1, WINDOW]), max_size=5)


@pytest.mark.parametrize("recipe", ["auto", "paper"])
@settings(max_examples=20)
@given(SIZES, st.integers(15_000, 10**6), st.integers(0, 3), st.sampled_from([None, 1, 2]), st.integers(0, 10**5))
def test_live_equals_batch_for_any_block_sizes(rig, recipe, sizes, size, hand_over_every, persistence, lost):
    layout, samples = two_channels(rig)
    alarms, before = failure.AlarmSettings(persistence=persistence), 1_234_567
    samples, resumed_s = np.delete(samples, np.s_[before : before + lost], axis=0), (before + lost) / RATE_HZ
    segments = [Segment(0, before, 0.0), Segment(before, len(samples), resumed_s)]
    path = rig.folder / "gap.rsstream"
    path.write_bytes(header(layout, segments if lost else [Segment(0, len(samples), 0.0)]) + samples.tobytes())
    first, rest = ([each.tobytes() for each in cut(part, [*sizes, size])] for part in np.split(samples, [before]))

    answers = live(monitors(rig, recipe, layout, alarms), [*first, (rest[0], resumed_s), *rest[1:]], hand_over_every)

    batch = failure.predict(path, rig.models[recipe], alarms)
    assert batch["alarms"]
    assert gathered(answers) == {"windows": batch["windows"], "alarms": batch["alarms"], "events": []}
    gaps = [answer["gap"] for answer in answers if answer["gap"]]
    assert gaps == [{"start_s": before / RATE_HZ, "end_s": resumed_s, "missing_blocks": 0}] * bool(lost)


@settings(max_examples=15)
@given(st.lists(st.integers(0, 9), max_size=4), st.integers(1, 60), st.integers(0, 3))
def test_live_hits_equal_batch(rig, sizes, size, hand_over_every):
    blocks = [packed(hits) for hits in cut(hits_of(rig.samples), [*sizes, size])]
    batch = failure.predict(rig.recording.with_suffix(".rsstream"), rig.models["hits"])
    assert batch["alarms"]
    found = gathered(live(monitors(rig, "hits", HITS), blocks, hand_over_every))
    assert (found["windows"], found["alarms"]) == (batch["windows"], batch["alarms"])


def test_only_a_familiar_signal_on_every_channel_is_safe(rig):
    layout, samples = two_channels(rig)
    calm, make = samples[: 5 * WINDOW], monitors(rig, "auto", layout, failure.AlarmSettings(threshold=1))
    tone = (3000 * np.sin(np.arange(len(calm)))[:, None] + calm).astype(np.int16)

    def outlook(*blocks):
        last = live(make, blocks)[-2]
        return last["signal"], last["flags"]

    assert outlook(calm.tobytes()) == ("safe", [])
    assert outlook(calm[: WINDOW - 1].tobytes()) == ("no_data", [])
    assert outlook(calm.tobytes(), (calm[:9].tobytes(), 7.0)) == ("no_data", ["gap"])
    assert outlook((calm * np.array([1, 0], np.int16)).tobytes()) == ("no_data", ["silence", "dead_channel"])
    signal, flags = outlook(tone.tobytes())
    assert signal == "warning" and "unlike_training" in flags


@pytest.mark.parametrize(
    ("block", "code"),
    [
        (Block(1, b""), "bad_block"),
        (Block(1, bytes(7)), "bad_block"),
        (Block(1, np.array([1, np.nan], np.float32).tobytes()), "bad_samples"),
        (Block(1, np.array([1e30, 1], np.float32).tobytes()), "bad_samples"),
        (Block(2, bytes(8)), "gap_of_unknown_length"),
        (Block(1, bytes(8), 0.0), "block_overlaps"),
        (Block(1, bytes(8), 1.7e9), "bad_block"),
        (Block(0, bytes(8)), "block_too_late"),
    ],
)
def test_a_refused_block_changes_nothing(rig, block, code):
    layout = replace(HITS, kind="continuous", sample_type="float32", channels=(Channel("1", "full scale"),))
    monitor = monitors(rig, "auto", layout)()
    monitor.feed(Block(0, bytes(400)))
    before = monitor.save()
    with pytest.raises(InputError) as refusal:
        monitor.feed(block)
    assert (refusal.value.code, monitor.save()) == (code, before)


def test_hits_that_make_no_sense_are_refused(rig):
    monitor, hits = monitors(rig, "hits", HITS)(), hits_of(rig.samples)
    monitor.feed(Block(0, packed(hits[5:6])))
    for content, message in [
        (packed(hits[6:8])[:-1], "middle of a hit"),
        (packed(hits[8:6:-1]), "not in time order"),
        (packed(hits[4:5]), "already reached"),
        (packed([(9.0, 2, hits[0][2])]), "Channels count from 0 to 1"),
    ]:
        with pytest.raises(InputError, match=message):
            monitor.feed(Block(1, content))


def test_a_model_refuses_a_stream_that_it_cannot_serve(rig):
    with pytest.raises(InputError, match="sample rate"):
        monitors(rig, "hits", replace(HITS, sample_rate_hz=5e6))()
    with pytest.raises(InputError, match="one kind"):
        monitors(rig, "auto", HITS)()


@pytest.mark.parametrize(("sizes", "hand_over_every"), [([7680], 1), ([1, 50_001, 333], 3)])
def test_live_cracks_equal_batch_across_a_gap(crack_examples, crack_model, tmp_path, sizes, hand_over_every):
    layout, samples = layout_of(open_recording(crack_examples.recording)), samples_of(crack_examples.recording)
    first, rest = samples[2_000_000:2_400_000], samples[2_500_000:3_000_000]
    segments = [Segment(0, len(first), 0.0), Segment(len(first), len(first) + len(rest), 5.0)]
    (path := tmp_path / "a.rsstream").write_bytes(header(layout, segments) + first.tobytes() + rest.tobytes())
    first, rest = ([each.tobytes() for each in cut(part, sizes)] for part in (first, rest))
    answers = live(lambda: CrackMonitor(crack_model, layout), [*first, (rest[0], 5.0), *rest[1:]], hand_over_every)
    assert_same_events(gathered(answers)["events"], crack.predict(path, crack_model)["events"])
    assert answers[-2]["signal"] == "listening"
    assert live(lambda: CrackMonitor(crack_model, layout), [bytes(8000)])[0]["signal"] == "no_data"


@pytest.mark.parametrize("size", [1, 4])
def test_live_crack_hits_equal_batch(crack_examples, crack_model, crack_prediction, tmp_path, size):
    layout, samples = layout_of(open_recording(crack_examples.recording)), samples_of(crack_examples.recording)
    layout, hits = replace(layout, kind="triggered"), []
    for turn, event in enumerate(crack_prediction["events"][:8]):
        clip = samples[round(event["start_s"] * layout.sample_rate_hz) :][:3840]
        hits += [(event["time_s"] + 1e-5 * channel, channel, clip[:, channel]) for channel in range(2 - turn % 2)]
    (path := tmp_path / "a.rsstream").write_bytes(header(layout, []) + packed(hits))
    answers = live(lambda: CrackMonitor(crack_model, layout), [packed(each) for each in cut(hits, [size])], 1)
    assert_same_events(gathered(answers)["events"], crack.predict(path, crack_model)["events"])
