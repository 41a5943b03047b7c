from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nptdms import ChannelObject, TdmsWriter
from numpy.testing import assert_allclose, assert_array_equal

from rocksense.errors import InputError
from rocksense.formats.load_log import LoadLogOptions, read_load_log, write_load_log

ROWS = "".join(f"{second},{second * 2}\n" for second in range(30))


@pytest.fixture
def read(tmp_path):
    def reading(text, **options):
        (path := tmp_path / "log.csv").write_text(text, encoding="utf-8")
        return read_load_log(path, LoadLogOptions(**options))

    return reading


@given(load=st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=20), simulated=st.booleans())
def test_a_written_log_reads_back_exactly(tmp_path, load, simulated):
    time_s = np.arange(len(load)) / 25
    write_load_log(tmp_path / "log.csv", time_s, np.array(load), time_s * 3, simulated=simulated)
    log = read_load_log(tmp_path / "log.csv")
    assert_array_equal([log.time_s(), log.load.values, log.displacement_mm(100)], [time_s, load, time_s * 3])
    assert (log.simulated, log.load.unit, log.notes) == (simulated, "kN", ())


@pytest.mark.parametrize(
    "text",
    [
        "时间(s),试验力(kN)\n" + ROWS,
        "Running Time,Ch 1 Force\nsec,kN\n" + ROWS,
        "Time,Load\n(s),(kN)\n" + ROWS,
        "Load,kN\nRate,5\nTime,10:32\n\nTime [s],Force [kN]\n" + ROWS + "End of test\n",
        "Results\nTime (s),Load (kN)\n29,58\n\nRaw data\nTime (sec),Load (kN)\n" + ROWS,
        "Time,Load\ns,kN\n" + ROWS.replace("25,50\n", "Data Acquisition\nTime,Load\ns,kN\n25,50\n"),
        "Time (s)   Axial load (kN)\n" + ROWS.replace(",", " "),
        "Time (s);Load (kN)\n" + ROWS.replace(",", ",0;"),
        "Time,Load\n" + ROWS.replace(",", " s,").replace("\n", " kN\n"),
        "Time (s),Stress (MPa),Load (kN),Load (N)\n" + "".join(f"{t},9,{t * 2},{t * 2000}\n" for t in range(30)),
        "Time (min),Load (N)\n" + "".join(f"{t / 60},{t * 2000}\n" for t in range(30)),
        "Time (hh:mm:ss),Load (kN)\n" + "".join(f"0:00:{t:02},{t * 2}\n" for t in range(30)),
        "Timestamp,Load (kN)\n" + "".join(f"2026-03-02T09:14:{t:02}+08:00,{t * 2}\n" for t in range(30)),
    ],
)
def test_logs_as_machines_write_them(read, text):
    log = read(text)
    assert_allclose([log.time_s(), log.stress_mpa(1000)], [np.arange(30), np.arange(30) * 2], atol=1e-9)


@pytest.mark.parametrize(
    "stamps",
    [
        ("23:59:59.5", "00:00:01"),
        ("2 Mar 2026 23:59:59.5", "3 Mar 2026 00:00:01"),
        ("2026/3/2 23:59:59.5", "2026/3/3 0:00:01"),
        ("02/03/2026 11:59:59.5 PM", "03/03/2026 12:00:01 AM"),
        ("2026-03-29 01:59:59.5+01:00", "2026-03-29 03:00:01+02:00"),
    ],
)
def test_clock_times_pass_midnight(read, stamps):
    assert read(f"Time,Load\n{stamps[0]},1\n{stamps[1]},2\n").time_s().tolist() == [0, 1.5]


def test_a_unit_is_asked_for_only_when_it_is_needed(read):
    log = read("Time,Load (V)\n" + ROWS)
    assert (log.load.values[-1], log.load.unit, log.time.unit, log.displacement) == (58, None, None, None)
    for demand, option in [
        (log.time_s, "--time-unit"),
        (lambda: log.stress_mpa(1), "--load-unit"),
        (lambda: log.displacement_mm(1), "--displacement-column"),
    ]:
        with pytest.raises(InputError, match=option):
            demand()
    log = read("Time,Load (V)\n" + ROWS, time_unit="ms", load_unit="N")
    assert (log.time_s()[-1], log.stress_mpa(2)[-1]) == (0.029, pytest.approx(29))


def test_stress_and_strain(read):
    log = read("应变/%,应力/MPa\n" + ROWS)
    assert (log.stress_mpa(123)[-1], log.displacement_mm(100)[-1]) == (58, pytest.approx(29))


def test_columns_can_be_named_or_numbered(read):
    assert read("A,B (lbf)\n" + ROWS, time_column="a", load_column="B").load.unit == "kN"
    assert read(ROWS, time_column="1", load_column="2").load.values.tolist() == list(range(0, 60, 2))
    for text in ("A,B\n" + ROWS, ROWS):
        with pytest.raises(InputError, match="--load-column"):
            read(text)


def test_two_load_cells_are_asked_about(read):
    text = "Load 1 (kN),Load 2 (kN)\n" + ROWS
    with pytest.raises(InputError, match="more than one column for load"):
        read(text)
    assert read(text, load_column="load 2").load.values[-1] == 58


def test_a_few_bad_rows_are_left_out_and_named(read):
    log = read("Time (s),Load (kN)\n" + ROWS.replace("5,10", "5,OVER") + "3,60")
    assert len(log.time_s()) == 29
    assert "Row 7, column Load (kN): 'OVER'" in log.notes[0]
    assert "row 32 was left out" in log.notes[1]
    with pytest.raises(InputError, match="is not a number"):
        read("Time (s),Load (kN)\n" + ROWS.replace("0\n", "0x0\n"))


def test_a_corrected_clock_is_mended_but_a_second_test_is_refused(read):
    log = read("Time (s),Load (kN)\n" + "".join(f"{t - 4 * (t >= 50)},{t}\n" for t in range(100)))
    assert log.time_s().tolist() == list(range(100))
    assert "set back by 4 at row 52" in log.notes[0]
    with pytest.raises(InputError, match="runs back at row 32"):
        read("Time (s),Load (kN)\n" + ROWS * 2)


def test_tdms_with_its_own_timing(tmp_path):
    timing = {"wf_increment": 0.04, "wf_start_offset": 0.0}
    with TdmsWriter(path := tmp_path / "test.tdms") as writer:
        force = ChannelObject("Frame", "Force", np.arange(5) * 1000.0, {**timing, "unit_string": "N"})
        writer.write_segment([force, ChannelObject("Sound", "AE", np.zeros(1000, np.int16), {"wf_increment": 2e-4})])
    log = read_load_log(path)
    assert_allclose([log.time_s(), log.load.values], [np.arange(5) * 0.04, np.arange(5)])
    assert log.clock == "recording"


def test_a_tdms_log_cut_short(tmp_path):
    with TdmsWriter(path := tmp_path / "test.tdms") as writer:
        writer.write_segment([ChannelObject("Frame", name, np.arange(100.0)) for name in ("Time", "Load")])
    assert (len(read_load_log(path).load.values), read_load_log(path).clock) == (100, "own")
    path.write_bytes(path.read_bytes()[:-80])
    log = read_load_log(path)
    assert (log.load.values.tolist(), "cut short" in log.notes[0]) == (list(range(90)), True)


def test_a_load_channel_inside_a_recording():
    hits = Path(__file__).parents[1] / "inputs" / "aewin-hits.txt"
    with pytest.raises(InputError, match=r"PARA1.*--load-column"):
        read_load_log(hits)
    log = read_load_log(hits, LoadLogOptions(load_column="PARA1"))
    assert_allclose([log.time_s(), log.load.values], [[12.04125, 15.770025, 21.3005], [0.812, 1.0455, 1.442]])
    assert (log.clock, log.load.unit) == ("recording", None)


def test_real_tensile_logs(field_data):
    paths = sorted((field_data / "pla-tensile").glob("P*.csv"))
    assert len(paths) == 19
    for path in paths:
        header, _, *lines = path.read_text("utf-8-sig").replace('"', "").replace(",", ".").splitlines()
        columns = dict(zip(header.replace(" ", "").split(";"), np.loadtxt(lines, delimiter=";").T, strict=True))
        log = read_load_log(path)
        traces = [log.time_s(), log.load.values, log.displacement_mm(1)]
        assert_array_equal(traces, [columns["Time"], columns["Load"], columns["Crosshead"]])
        assert (log.load.unit, log.notes) == ("kN", ())


def test_real_uniaxial_logs(field_data):
    for name, count in {"25_u1": 1644, "80_u1": 2447, "DG1_u1": 1101}.items():
        log = read_load_log(field_data / "uniaxial-tdms" / f"{name}.tdms", LoadLogOptions(load_unit="kN"))
        assert (len(log.load.values), log.load.unit, log.displacement.unit, log.time.unit) == (count, "kN", None, None)
        assert (np.diff(log.time.values) > 0).all()
