import numpy as np
import pytest

from rocksense.science.recording import Segment
from tests.formats.recordings.makers import everything, noise, opened, refusal

VALUES = noise(40)[:, 0] / 1000
AEWIN = """D:\\AEData\\specimen-07.DTA
Mon Mar 02 09:14:05 2026

 ID     SSSSSSSS.mmmuuun      PARA1  CH  RISE  COUN  ENER DURATION AMP SIG STRENGTH ABS-ENERGY
128        0.0000000 Resume Test or Start Of Test
  2       10.0000000     0.5000
  1       12.0412500     0.8120   1    20    30    4   200  60  1.0E+03  15.200E+03
  1       15.7700250     1.0455   2   150    12    4   600  40  1.0E+03  88.100E+00
"""


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8"):
        (tmp_path / "a.txt").write_bytes(content.encode(encoding))
        return tmp_path / "a.txt"

    return save


def rows(form, step=1.0):
    return "".join(form.format(t=index * step, x=value) for index, value in enumerate(VALUES))


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("Time (us),AE (V)\n" + rows("{t},{x}\n"), "utf-8-sig"),
        ("Rig 2\r\n\r\nTIME,CH1,\r\n" + rows("{t:.6e},{x},\r\n", 1e-6) + "\r\n\r\n", "ascii"),
        ("Time;AE\nms;V\n" + rows("{t:.3f};{x}\n", 1e-3).replace(".", ","), "cp1252"),
        ("时间(μs)\t声发射(V)\n" + rows("{t}\t{x}\n"), "gb18030"),
        ("Time (µs)\tAE\r\n" + rows("{t}\t{x}\r\n"), "utf-16"),
        ("time_us,ae\r" + rows('"{t}","{x}"\r'), "ascii"),
        (",time_us,ae\n" + rows("{t:.0f},{t},{x}\n"), "ascii"),
        ("SAMPLE INTERVAL (Seconds): 0.0000010000\nSIGNAL UNITS: volts\nHIT NUMBER: 3\n\n" + rows("{x}\n"), "ascii"),
        ("Sample rate,1 MHz\n" + rows("{x}\n\n"), "ascii"),
        ("# fs = 1000 kHz\n" + rows("{x}\n").replace(".", ",") + "0,012\n", "ascii"),
        (rows("   {t:.7e}  {x:.7e}\n", 1e-6), "ascii"),
        ("Delta_X\t1E-6\n***End_of_Header***\nX_Value\tVoltage\tComment\n" + rows("\t{x}\n"), "ascii"),
        ("t (us),AE\n" + rows("{t},{x}\n") + "End of data\n", "ascii"),
    ],
    ids=range(13),
)
def test_text_as_instruments_and_people_save_it(saved, content, encoding):
    recording = opened(saved(content, encoding))
    assert (recording.sample_rate_hz, len(recording.channels)) == (1e6, 1)
    np.testing.assert_allclose(recording.values(0, 40)[:, 0], VALUES, rtol=1e-6)


@pytest.mark.parametrize(("rate_hz", "places"), [(44_100, 5), (192_000, 6), (3_000_000, 7)])
def test_rounded_times_give_the_round_rate(saved, rate_hz, places):
    content = "".join(f"{index / rate_hz:.{places}f},0.5\n" for index in range(5000))
    recording = opened(saved("Time (s),AE\n" + content))
    assert (recording.sample_rate_hz, len(recording.segments)) == (rate_hz, 1)


def test_a_jump_in_time_is_a_gap_and_a_load_column_is_no_sensor(saved):
    content = "".join(f"{index + 100 * (index >= 30)},{x},{index}\n" for index, x in enumerate(VALUES))
    recording = opened(saved("Time (ms),AE,Load (kN)\n" + content))
    assert recording.segments == (Segment(0, 30, 0.0), Segment(30, 40, 0.13))
    np.testing.assert_array_equal(everything(recording)[:, 0], VALUES)
    assert recording.parametrics["Load"].time_s[29:31] == pytest.approx([0.029, 0.13])


def test_times_without_a_unit_need_the_rate(saved):
    path = saved("Time,AE\n" + rows("{t},{x}\n", 0.001))
    assert refusal(path).code == "missing_option"
    assert opened(path, sample_rate_hz=1e6).sample_rate_hz == 1e6
    assert refusal(path, sample_rate_hz=48_000).code == "conflicting_option"


@pytest.mark.parametrize("line", [2, 3, 20])
@pytest.mark.parametrize("bad", ["0.5,oops", "0.5,", "0.5,1,2"])
def test_a_bad_row_is_never_skipped(saved, line, bad):
    lines = ("A,B\n" + rows("{x},{x}\n")).splitlines()
    lines[line - 1] = bad
    error = refusal(saved("\n".join(lines)), sample_rate_hz=10)
    assert error.code == "bad_cell" and f"line {line}:" in str(error)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("12,345\n23,456\n34,111\n", "ambiguous_numbers"),
        ("Time (s),AE\n0,1\n1,2\n1,3\n2,1\n", "uneven_sampling"),
        ("Time (s),AE\n" + "".join(f"{t + max(0, t - 50) / 2},1\n" for t in range(100)), "uneven_sampling"),
        ("Time (s),Load (kN)\n0,1\n1,2\n2,3\n", "not_a_recording"),
        ("Time (s),Channel,Amplitude (dB),Duration\n1.5,1,60,200\n", "missing_unit"),
    ],
    ids=range(5),
)
def test_what_cannot_be_known_is_refused(saved, content, code):
    assert refusal(saved(content)).code == code


@pytest.mark.parametrize(
    "content",
    [
        AEWIN,
        AEWIN.replace("SSSSSSSS", "DDD HH:MM:SS").replace("       1", " 0 00:00:1"),
        "Time (ms);Channel;Amplitude (mV);Rise time (µs);Counts;Duration (ms);Energy (aJ)\n"
        "15770,025;2;0,1;150;12;0,6;88,1\n\n12041,25;1;1;20;30;0,2;15200\n",
    ],
    ids=range(3),
)
def test_hit_tables(saved, content):
    recording = opened(saved(content))
    hits = recording.hits
    assert (hits.time_s, hits.channel.tolist(), recording.notes) == (pytest.approx([12.04125, 15.770025]), [0, 1], ())
    assert hits.counts[0] / hits.duration_s[0] == pytest.approx(150e3)
    assert hits.rise_time_s[0] / (1e-6 * 10 ** (hits.amplitude_db[0] / 20)) == pytest.approx(20e-3)
    np.testing.assert_allclose(hits.energy_v2s, [15200e-14, 88.1e-14])


def test_a_hit_table_lists_its_bad_lines_and_keeps_its_load(saved):
    recording = opened(saved(AEWIN + "  1  16.0  1.1  2  150"))
    assert len(recording.hits.time_s) == 2 and "left out: 9." in recording.notes[0]
    assert recording.parametrics["PARA1"].values.tolist() == [0.5, 0.812, 1.0455]


@pytest.mark.parametrize(("rate_hz", "form"), [(96_000, "{:.5f}"), (1_000_000, "{:.4f}"), (192_000, "{:.5g}")])
def test_times_rounded_too_far_need_the_rate_and_invent_no_gaps(saved, rate_hz, form):
    path = saved("Time (s),AE\n" + "".join(f"{form.format(index / rate_hz)},0.5\n" for index in range(25_000)))
    assert "`--sample-rate-hz`" in str(refusal(path))
    assert opened(path, sample_rate_hz=rate_hz).segments == (Segment(0, 25_000, 0.0),)
    assert refusal(path, sample_rate_hz=rate_hz * 1.1).code == "uneven_sampling"


def test_an_oscilloscopes_x_column_is_its_clock(saved):
    recording = opened(saved("X,CH1\n" + rows("{t:.3e},{x}\n", 1e-6)))
    assert (recording.sample_rate_hz, [channel.name for channel in recording.channels]) == (1e6, ["CH1"])
