from dataclasses import replace

import numpy as np
import pytest

from rocksense import InputError, crack, open_recording
from rocksense.formats.figures import figures_of, render
from rocksense.formats.load_log import write_load_log
from rocksense.formats.recordings.wav import write_wav
from rocksense.formats.source import as_source
from rocksense.science.recording import Channel, Segment, TriggeredRecording
from rocksense.science.simulation import crack_sounds
from rocksense.science.simulation.crack_sounds import Event
from rocksense.workflows.crack import extractions
from rocksense.workflows.crack.examples import write_simulated
from rocksense.workflows.inputs import RecordingInput

KINDS = ("tensile", "shear", "knock", "tensile", "cough", "shear")


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    path = tmp_path_factory.mktemp("short") / "short.wav"
    write_simulated(path, [Event(0.2 * index + 0.2, kind, 24) for index, kind in enumerate(KINDS)], 1.5, 99)
    return path


def in_memory(recording, path):
    source = RecordingInput((as_source(path),))
    vars(source)["recording"] = recording
    return source


def test_three_kinds_of_test_give_the_story(crack_prediction, crack_examples):
    truth, offset_s = crack_sounds.mixed_test(20, 0), crack_examples.clock_offset_s
    events, stages = crack_prediction["events"], crack_prediction["stages"]
    assert [event["time_s"] for event in events] == pytest.approx([each.time_s + offset_s for each in truth], abs=1e-3)
    assert ["knock" if event["unfamiliar"] else event["label"] for event in events] == [each.kind for each in truth]
    assert crack_prediction["load_curve"]["clock_offset_s"] == pytest.approx(offset_s, abs=0.1)
    ends = [offset_s + 19 * share for share in (*crack_sounds.STAGE_ENDS, 1)]
    assert [stage["end_s"] for stage in stages[:4]] == pytest.approx(ends, abs=0.6)
    assert (stages[1]["unfamiliar"], stages[1]["other_share"]) == (1, None)
    assert stages[2]["other_share_high"] < 0.5 < stages[3]["other_share_low"]
    assert sum(stage["events"] for stage in stages) == len(events)
    assert crack_prediction["takeover_s"] == pytest.approx(ends[2], abs=0.5)
    assert crack_prediction["least_sure"][0] == 0
    assert events[-1]["clipped"]


def test_strays_are_counted_apart_and_the_user_can_set_stages(short, crack_model):
    result = crack.predict(short, crack_model, story=crack.StorySettings(stage_ends_s=(0.1, 0.5, 0.9)))
    assert [event["unfamiliar"] for event in result["events"]] == [kind in ("knock", "cough") for kind in KINDS]
    counts = [(stage["positive"], stage["other"], stage["unfamiliar"]) for stage in result["stages"]]
    assert counts == [(0, 0, 0), (1, 1, 0), (1, 0, 1), (0, 1, 1)]
    assert [event["running_share"] for event in result["events"]] == [0, 0.5, None, 1 / 3, None, 0.5]


@pytest.mark.parametrize("gain_db", [-12, 12])
def test_the_recorders_gain_changes_no_answer(short, crack_model, tmp_path, gain_db):
    recording = open_recording(short)
    samples = np.rint(recording.read(0, recording.samples) * 10 ** (gain_db / 20)).clip(-32768, 32767)
    write_wav(tmp_path / "other.wav", [samples.astype(np.int16)], 192_000)
    before, after = (crack.predict(path, crack_model)["events"] for path in (short, tmp_path / "other.wav"))
    assert [event["probability"] for event in after] == pytest.approx(
        [event["probability"] for event in before], abs=0.02
    )


@pytest.mark.parametrize("notches", [(), (150.0,)])
def test_chunks_give_the_events_of_one_pass(crack_examples, monkeypatch, notches):
    recording = open_recording(crack_examples.recording)
    late = replace(
        recording,
        segments=(Segment(0, 6 * 192_000, 0.0),),
        read=lambda *span: recording.read(*(each + 15 * 192_000 for each in span)),
    )
    source, clip = in_memory(late, crack_examples.recording), crack.ClipSettings(notch_hz=notches)
    whole = crack.find_events(source, clip)["events"]
    monkeypatch.setattr(extractions, "_PERIODS_A_SPAN", 3)
    assert crack.find_events(source, clip)["events"] == whole
    assert len(whole) > 40


def test_a_gap_stays_a_gap(short):
    paused = replace(open_recording(short), segments=(Segment(0, 134_400, 0.0), Segment(134_400, 288_000, 10.7)))
    times = [event["time_s"] for event in crack.find_events(in_memory(paused, short))["events"]]
    assert times == pytest.approx([0.2, 0.4, 0.6, 10.8, 11.0, 11.2], abs=1e-3)


def test_sections_tile_the_recording_and_those_of_background_are_counted_apart(short, crack_model):
    events = crack.predict(short, crack_model, crack.EventSettings(cut="sections"))["events"]
    assert [event["time_s"] for event in events] == pytest.approx(np.arange(75) * 0.02)
    counted = {index: event["label"] for index, event in enumerate(events) if not event["unfamiliar"]}
    assert [counted[index] for index in (10, 20, 40, 60)] == ["tensile", "shear", "tensile", "shear"]
    assert all(index % 10 < 2 for index in counted)


@pytest.mark.parametrize("kind", ["tensile", "shear"])
@pytest.mark.parametrize(("length_ms", "onset_ms"), [(10, 0), (21, 1), (30, 0), (40, 0), (40, 3), (50, 20), (300, 0)])
def test_a_short_file_of_one_crack_is_one_event(tmp_path, kind, length_ms, onset_ms):
    write_simulated(tmp_path / "one.wav", [Event(onset_ms / 1e3, kind, 25)], length_ms / 1e3, 5)
    [event] = crack.find_events(tmp_path / "one.wav")["events"]
    assert event["start_s"] == pytest.approx(onset_ms / 1e3, abs=1.1e-3)


@pytest.mark.parametrize("samples", [100, 3840, 192_000])
@pytest.mark.parametrize("cut", ["auto", "events", "sections"])
def test_silence_gives_no_events_and_no_error(crack_model, tmp_path, samples, cut):
    write_wav(tmp_path / "silence.wav", [np.zeros((samples, 2), np.int16)], 192_000)
    result = crack.predict(tmp_path / "silence.wav", crack_model, crack.EventSettings(cut=cut))
    assert (result["events"], result["totals"]["other_share"], result["takeover_s"]) == ([], None, None)


def test_one_clip_gets_the_verdict_that_it_has_in_its_recording(short, crack_model):
    event = crack.predict(short, crack_model)["events"][1]
    assert crack.classify_clip(short, event["start_s"], crack_model)["probability"] == pytest.approx(
        event["probability"], abs=1e-5
    )
    start = round(event["start_s"] * 192_000)
    verdict = crack.classify_samples(open_recording(short).read(start, start + 3000)[:, 0], 192_000, crack_model)
    assert (verdict["label"], verdict["padded"]) == ("shear", True)


def test_an_unsure_alignment_gives_no_stages_until_the_offset_is_given(short, crack_model, tmp_path):
    time_s, load, displacement = (each[:-60] for each in crack_sounds.loading_curve(20, 0))
    write_load_log(tmp_path / "load.csv", time_s, -load, displacement, simulated=True)
    guessed = crack.predict(short, crack_model, load_log=tmp_path / "load.csv")
    assert (guessed["stages"], guessed["load_curve"]["aligned"]) == ([], False)
    assert "`--clock-offset-s`" in guessed["notes"][-2]
    assert "ends before the load falls" in guessed["notes"][-1]
    story = crack.StorySettings(clock_offset_s=-4.0, area_mm2=1e4)
    given = crack.predict(short, crack_model, story=story, load_log=tmp_path / "load.csv")
    assert given["stages"][0]["end_s"] == pytest.approx(0.22 * 19 - 4, abs=0.5)
    assert max(given["load_curve"]["load"]) == pytest.approx(100, abs=1)


def test_hits_on_several_channels_are_one_event_with_ra_and_af(short, crack_model):
    time = np.arange(3840) / 192_000
    wave = (np.interp(time, [0, 0.001, 0.01], [0, 1, 0]) * np.sin(2 * np.pi * 24_000 * time)).astype(np.float32)
    waves = [0.01 * wave, 0.1 * wave, 0.05 * wave, (5 * wave).clip(-1, 1), 1e-5 * wave]
    hits = TriggeredRecording(
        name="hits",
        format="test",
        channels=(Channel("1", "V", clip_level=1.0), Channel("2", "V", clip_level=1.0)),
        sample_rate_hz=192_000,
        time_s=np.array([1, 1.00002, 2, 2.00003, 3]),
        channel=np.array([0, 1, 0, 1, 0]),
        pretrigger=np.zeros(5, np.int64),
        waveforms=lambda start, stop: iter(waves[start:stop]),
    )
    source = in_memory(hits, short)
    result = crack.predict(source, crack_model, story=crack.StorySettings(ra_af_slope=2))
    assert [(event["channel"], event["ra_af_label"]) for event in result["events"]] == [
        ("2", "tensile"),
        ("1", "shear"),
        ("1", None),
    ]
    assert (result["events"][0]["ra_ms_per_v"], result["events"][0]["af_khz"]) == pytest.approx((10, 24), rel=0.03)
    assert render(result, "ra-af").startswith(b"\x89PNG")
    assert len(crack.predict(source, crack_model, crack.EventSettings(coincidence_ms=0))["events"]) == 5
    assert [crack.view_clip(source, 2.00002, channel=each, layers=False)["start_s"] for each in (None, "1")] == [
        2.00003,
        2,
    ]
    with pytest.raises(InputError, match=r"no hit at 2\.5 s"):
        crack.clip_start_s(source, 2.5)


@pytest.mark.parametrize("value", [np.nan, np.inf, -3e38])
def test_one_sample_that_is_no_number_is_refused_and_hides_no_later_event(short, tmp_path, value):
    samples = open_recording(short).values(0, 96_000)
    samples[5000] = value
    write_wav(tmp_path / "bad.wav", [samples], 192_000)
    with pytest.raises(InputError, match=r"bad\.wav has samples that are not numbers"):
        crack.find_events(tmp_path / "bad.wav", events=crack.EventSettings(cut="events"))
    with pytest.raises(InputError, match="not numbers"):
        crack.view_clip(tmp_path / "bad.wav", 0.02, layers=False)


def test_a_clip_is_not_saved_over_its_recording(short):
    with pytest.raises(InputError, match="overwrite its recording"):
        crack.write_clip(short, short, 0.2)
    assert open_recording(short).samples == 288_000


def test_another_rate_is_refused(crack_model, tmp_path):
    write_wav(tmp_path / "slow.wav", [np.zeros(48_000, np.int16)], 48_000)
    with pytest.raises(InputError, match=r"48,000 Hz.*192,000 Hz"):
        crack.predict(tmp_path / "slow.wav", crack_model)


def test_the_papers_figures_can_be_drawn(crack_training, crack_prediction, short):
    results = (crack_training[1], crack_prediction, crack.view_clip(short, 0.2), crack.find_events(short))
    drawn = {name: render(result, name, "svg") for result in results for name in figures_of(result)}
    assert set(drawn) == {
        *("folds", "typical-spectrograms", "probability", "running-share", "stages", "stage-shares", "alignment"),
        *("spectrogram", "layers", "events"),
    }
    assert all(b"SIMULATED DATA" in image for image in drawn.values())


@pytest.mark.parametrize("name", ["25_u1", "80_u1", "DG1_u1"])
def test_the_elastic_stage_of_a_real_curve_is_its_steep_straight_middle(field_data, name):
    result = crack.find_stages(field_data / "uniaxial-tdms" / f"{name}.tdms")
    load, (first, second, third, peak) = np.array(result["curve"]["load"]), result["curve"]["stage_ends"]
    edges = [0, first, second, third, peak]
    assert (np.diff(load[edges]) / np.diff(edges)).argmax() == 1
    assert np.corrcoef(np.arange(first, second), load[first:second])[0, 1] > 0.995
    assert 0.25 < result["stages"][0]["end_share_of_peak"] < 0.6 < result["stages"][1]["end_share_of_peak"]
    assert result["stages"][0]["end_s"] is None
