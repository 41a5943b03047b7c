import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from rocksense.formats.model_file import pack_arrays, unpack_arrays
from rocksense.science.crack.clips import Levels, quiet_samples
from rocksense.science.crack.detection import EventDetector
from rocksense.science.crack.filters import Denoiser
from rocksense.science.crack.settings import ClipSettings, Recipe
from rocksense.science.simulation.crack_sounds import SAMPLE_RATE_HZ as RATE
from rocksense.science.simulation.crack_sounds import Event, record, scatter

TIME = np.arange(2 * RATE) / RATE


def new_detector(channels=1, **filters):
    return EventDetector(Recipe.at(RATE, ClipSettings(**filters)), Levels(np.zeros(channels), np.ones(channels)), 4.0)


def detect(sound, **filters):
    block = np.asarray(sound, np.float32).reshape(len(sound), -1)
    detector = new_detector(block.shape[1], **filters)
    return detector.feed(block) + detector.finish()


def onsets(clips):
    return [clip.onset / RATE for clip in clips]


def noise(seed=0):
    return 1e-3 * np.random.default_rng(seed).standard_normal(len(TIME))


def ring(start_s, amplitude=0.1, decay_s=0.004):
    age = np.maximum(TIME - start_s, 0)
    return amplitude * np.sin(2 * np.pi * 12_000 * age) * np.exp(-age / decay_s)


def test_a_minute_of_hum_and_drifting_noise_at_15_db():
    times = scatter(300, 0.05, 59.9, np.random.default_rng(7))
    events = [Event(time_s, ("tensile", "shear")[index % 2], 15) for index, time_s in enumerate(times)]
    detector = new_detector(2)
    clips = [clip for block in record(events, 60, 7, channels=2) for clip in detector.feed(block)] + detector.finish()
    errors = np.abs(np.array(onsets(clips))[:, None] - times)
    assert np.mean(errors.min(axis=0) < 1e-3) >= 0.98
    assert np.sum(errors.min(axis=1) >= 1e-3) == 0


@pytest.fixture(scope="module")
def stereo():
    events = [Event(time_s, "shear", 25) for time_s in (0.0, 0.2, 0.395, 0.7, 0.73, 1.299, 1.59)]
    sound = np.concatenate(list(record(events, 1.6, 1, channels=2)))
    return sound, detect(sound)


@settings(max_examples=12)
@given(st.lists(st.integers(0, 40_000), min_size=1, max_size=6), st.integers(2000, 200_000))
def test_any_blocks_and_a_restart_after_each_give_the_same_clips(stereo, sizes, last):
    sound, whole = stereo
    edges = np.cumsum(np.resize([*sizes, last], 1000))
    state, clips = new_detector(2).state(), []
    for block in np.split(sound, edges[edges < len(sound)]):
        detector = new_detector(2)
        detector.restore(unpack_arrays(pack_arrays(state)))
        clips += detector.feed(block)
        state = detector.state()
    clips += detector.finish()
    assert len(whole) == 7
    assert [{**vars(clip), "sound": clip.sound.tobytes()} for clip in clips] == [
        {**vars(clip), "sound": clip.sound.tobytes()} for clip in whole
    ]
    assert len(pack_arrays(state)) < 200_000


@pytest.mark.parametrize(
    "sound",
    [
        np.zeros(len(TIME)),
        np.zeros(5),
        np.full(len(TIME), 0.2),
        noise(),
        noise()[:5000],
        np.cumsum(noise()) / 10,
        noise() + sum(0.03 / order * np.sin(2 * np.pi * 60 * order * TIME + order) for order in range(1, 20)),
        0.3 * np.sin(2 * np.pi * 50 * TIME + 1),
    ],
    ids=["silence", "five samples", "offset", "noise", "short noise", "rumble", "buzz", "pure hum"],
)
def test_no_cracks_give_no_events(sound):
    assert detect(sound) == []


@pytest.mark.parametrize("background", [noise(), 0], ids=["noise", "silence"])
def test_a_long_ring_is_one_event(background):
    [clip] = detect(background + ring(1.0, 0.5, decay_s=0.06))
    assert clip.onset / RATE == pytest.approx(1.0, abs=1e-4)
    assert not (clip.overlapping or clip.clipped or clip.padded)


def test_overlapping_cracks_are_marked():
    clips = detect(noise() + ring(0.5, 0.05, 0.03) + ring(0.54, 0.4) + ring(1.0, 0.05, 0.002) + ring(1.012) + ring(1.5))
    assert onsets(clips) == pytest.approx([0.5, 0.54, 1.0, 1.5], abs=1e-3)
    assert [clip.overlapping for clip in clips] == [False, True, True, False]


def test_a_crack_is_judged_on_the_best_unclipped_channel_that_heard_it():
    near = noise(1) + ring(0.5, 0.5) + ring(1.0, 3) + ring(1.5, 30)
    sound = np.column_stack([noise(3), noise(2) + 0.1 * (near - noise(1)), near]).clip(-1, 1)
    assert [(clip.channel, clip.clipped) for clip in detect(sound)] == [(2, False), (1, False), (1, True)]


def test_a_crack_at_the_end_is_padded():
    [clip] = detect(noise() + ring(1.995))
    assert clip.padded
    assert len(clip.sound) == 3840


def test_a_notch_uncovers_a_crack_under_a_whine():
    sound = noise() + 0.3 * np.sin(2 * np.pi * 9000 * TIME) + ring(1.0, 0.02)
    assert detect(sound) == []
    assert onsets(detect(sound, notch_hz=(9000,))) == pytest.approx([1.0], abs=1e-3)


def test_the_filters_are_scipys():
    sound = np.r_[0, noise()[:20_000]]
    rows = np.vstack([signal.butter(4, 500, "high", fs=RATE, output="sos"), np.r_[signal.iirnotch(3000, 30, fs=RATE)]])
    filtered = Denoiser(Recipe.at(RATE, ClipSettings(notch_hz=(3000,))), 1)(sound[:, None])[0]
    np.testing.assert_allclose(filtered, signal.sosfilt(rows, sound), atol=1e-9)


@pytest.mark.parametrize("quiet", [0, 100, 900])
def test_the_quiet_before_an_event_is_measured(quiet):
    assert quiet_samples((noise() + ring(quiet / RATE))[:3840].astype(np.float32)) == pytest.approx(quiet, abs=5)
