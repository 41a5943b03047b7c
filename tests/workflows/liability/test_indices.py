import csv

import numpy as np
import pytest
import xlsxwriter

from rocksense import liability
from rocksense.formats.load_log import write_load_log
from tests.liability_curves import known_curve, with_noise

CYLINDER = ("--diameter-mm", 50, "--height-mm", 100)
RC = 30e3 / (np.pi * 25**2)


def write_curve(path, stop=None, **shape):
    time, load, travel = known_curve(rate_hz=1000, **shape)
    load, travel = with_noise(load, travel, 0)
    write_load_log(path, time[:stop], 0.7 - load[:stop], travel[:stop], simulated=True)
    return path


def test_all_four_indices_with_their_figure(cli, tmp_path):
    curve = write_curve(tmp_path / "a.csv", wet=3.5)
    result = cli(
        "liability", "indices", curve, *CYLINDER, "--json", "--figures", tmp_path, "-o", tmp_path / "out.csv"
    ).json
    assert [result[key] for key in ("rc_mpa", "ke", "wet", "dt_ms")] == pytest.approx([RC, 3, 3.5, 200], rel=0.02)
    assert result["simulated"]
    assert result["load_zero"] == pytest.approx(0.7, abs=0.05)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert str(result["ke"]) in (tmp_path / "out.csv").read_text("utf-8")
    prism = liability.indices(curve, liability.Shape(width_mm=50, depth_mm=40))
    assert prism["rc_mpa"] == pytest.approx(15, rel=0.01)
    assert "not both" in cli("liability", "indices", curve, *CYLINDER, "--width-mm", 50).err


def test_only_what_needs_a_unit_asks_for_it(cli, tmp_path):
    curve = tmp_path / "a.csv"
    np.savetxt(
        curve, np.column_stack(known_curve(rate_hz=500)), delimiter=",", header="Time,Load,Displacement", comments=""
    )
    result = cli("liability", "indices", curve, *CYLINDER, "--json").json
    assert (result["rc_mpa"], result["dt_ms"], result["ke"]) == (None, None, 3)
    assert "--load-unit" in result["reasons"]["rc_mpa"]
    assert "--time-unit" in cli("liability", "indices", curve, *CYLINDER, "--load-unit", "kN").out
    result = cli("liability", "indices", curve, *CYLINDER, "--load-unit", "kN", "--time-unit", "s", "--json").json
    assert [result["rc_mpa"], result["dt_ms"]] == pytest.approx([RC, 200], rel=1e-3)


def test_specimens_that_each_give_one_index_make_a_graded_seam(cli, tmp_path):
    write_curve(tmp_path / "dt.csv", dt_ms=300, ke=9)
    write_curve(tmp_path / "wet.csv", wet=3, stop=4420)
    write_curve(tmp_path / "ke.csv", ke=2, dt_ms=900)
    write_curve(tmp_path / "rc.csv", peak_kn=20, stop=4350)
    lines = ["seam,curve,index", "A,dt.csv,DT", "A,wet.csv,", "A,ke.csv,KE", "A,rc.csv,", "B,ke.csv,", "B,gone.csv,"]
    (table := tmp_path / "list.csv").write_text("\n".join(lines))
    outcome = cli("liability", "indices", table, "--by", "seam", *CYLINDER, "--json")
    first, second = outcome.json["rows"]
    assert [first[key] for key in ("dt_ms", "wet", "ke", "rc_mpa")] == pytest.approx([300, 3, 2, RC * 2 / 3], rel=0.02)
    assert (first["grade"], set(first["counts"].values())) == ("weak", {1})
    assert (second["wet"], second["counts"]["wet"]) == (None, 0)
    assert outcome.code == 3
    assert "gone.csv" in outcome.json["errors"][0]["message"]
    assert "n=1" in cli("liability", "indices", table, "--list", *CYLINDER).out


def test_a_list_of_curves_takes_the_options_that_its_errors_name(cli, tmp_path):
    write_curve(tmp_path / "a.csv")
    table = tmp_path / "list.xlsx"
    with xlsxwriter.Workbook(table) as book:
        for name in ("Old", "New"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Trace", "Diameter"])
            sheet.write_row(1, 0, ["a.csv", "5,000" if name == "New" else 4])
    command = ["liability", "indices", table, "--list", "--json"]
    for option, value in [
        ("column", "curve=Trace"),
        ("table-sheet", "New"),
        ("table-decimal", "comma"),
        ("unit", "diameter_mm=cm"),
    ]:
        outcome = cli(*command)
        assert f"--{option}" in outcome.err + outcome.out
        command += [f"--{option}", value]
    assert cli(*command).json["rows"][0]["rc_mpa"] == pytest.approx(RC, rel=0.01)


def test_sizes_that_a_list_leaves_out_come_from_the_options(tmp_path):
    write_curve(tmp_path / "a.csv")
    (table := tmp_path / "list.csv").write_text("curve,width_mm,diameter_mm\na.csv,50,\na.csv,,50\n")
    prism, cylinder = liability.group_indices(table, None, liability.Shape(depth_mm=40, height_mm=50))["specimens"]
    assert [prism["rc_mpa"], cylinder["rc_mpa"]] == pytest.approx([15, RC], rel=0.01)
    assert "times as high as wide" in " ".join(cylinder["notes"])


def test_real_uniaxial_tests(cli, field_data):
    folder = field_data / "uniaxial-tdms"
    with (folder / "specimens.csv").open() as file:
        specimens = list(csv.DictReader(file))
    for specimen, strength in zip(specimens, (21.8, 80.0, 31.9), strict=True):
        size = ("--diameter-mm", specimen["diameter_mm"], "--height-mm", specimen["height_mm"])
        for time in ((), ("--time-unit", "s")):
            result = cli(
                "liability", "indices", folder / specimen["curve"], *size, "--load-unit", "kN", *time, "--json"
            ).json
            assert result["rc_mpa"] == pytest.approx(strength, rel=0.01)
            assert result["dt_ms"] is result["wet"] is None
