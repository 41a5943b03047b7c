"""The sample files, and the same table as other people would save it."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rocksense.errors import InputError
from rocksense.formats.tables import CLIPS, CURVES, INDICES, SPECIMENS, TableOptions, read_table
from rocksense.formats.tables.layouts import LAYOUTS

INPUTS = Path(__file__).parents[2] / "inputs"
KEYS = ("dt_ms", "wet", "ke", "rc_mpa")
CLEAN = [[38, 6.4, 7.1, 21.5], [44, 5.8, 6.2, 19], [240, 3.1, 2.4, 10.2], [310, 2.7, 2, 9.1], [880, 1.3, 1.1, 4.4]]
HEADER = "sample,dt_ms,wet,ke,rc_mpa\n"
ROWS = "a,38,6.4,7.1,21.5\nb,44,5.8,6.2,19\n"


def indices(table):
    return np.column_stack([table.numbers[key] for key in KEYS]).tolist()


@pytest.mark.parametrize(
    "name", ["clean.csv", "gb18030.csv", "semicolons-seconds-kpa.csv", "office-sheet.xlsx", "office-sheet.xls"]
)
def test_each_sample_gives_the_same_five_specimens(name):
    table = read_table(INPUTS / name, INDICES)
    assert indices(table) == CLEAN
    assert table.text("seam").to_list() == ["3号煤", "3号煤", "5号煤", "5号煤", "9号煤"]
    assert table.text("sample").to_list() == ["B-01", "B-02", "C-01", "C-02", "D-01"]
    assert not table.errors


def test_means_and_the_footnote_are_listed():
    table = read_table(INPUTS / "office-sheet.xlsx", INDICES)
    assert table.rows.tolist() == [4, 5, 7, 8, 10]
    assert [(each["row"], each["reason"]) for each in table.left_out] == [
        (6, "a summary"),
        (9, "a summary"),
        (12, "a note"),
    ]


def test_bad_cells_are_named_and_the_other_rows_go_on():
    table = read_table(INPUTS / "bad-cells.csv", INDICES)
    assert [(each["row"], each["column"], each["value"]) for each in table.errors] == [
        (3, "dt_ms", "-5"),
        (4, "wet", "3..1"),
    ]
    assert table.errors[0]["message"] == "Row 3 (sample 2), column dt_ms: '-5' is negative."
    assert table.text("sample").to_list() == ["1", "4", "=SUM(A1:A9)"]
    assert (table.numbers["dt_ms"].tolist(), table.bounds["dt_ms"].tolist()) == ([240, 500, 38], [0, 1, 0])
    with pytest.raises(InputError, match="Row 3"):
        table.require_clean()


def test_empty_cells_are_nan():
    table = read_table(INPUTS / "one-index-per-specimen.csv", INDICES)
    assert_array_equal(table.numbers["wet"], [np.nan, np.nan, 3, 3.4, *[np.nan] * 4])
    assert not table.errors


@pytest.mark.parametrize(
    "text",
    [
        (HEADER + ROWS).replace("\n", "\r"),
        (HEADER + ROWS).replace(",", " , "),
        (HEADER + ROWS).replace(",", "|"),
        (HEADER + ROWS).replace(",", "，"),
        (HEADER + ROWS).replace(",", "   "),
        (HEADER + ROWS).replace("\n", ",,\n") + ",,,,,,\n\x1a",
        "sep=;\n" + (HEADER + ROWS).replace(",", ";"),
        "Operator: Li; rate 0.5, dry\n" * 900 + HEADER + "\n" + ROWS,
        "Sample,Dynamic failure time DT (ms),W_ET,K E,σc / MPa\n" + ROWS,
        "试样编号,动态破坏时间DT/ms,弹性能量指数WET,冲击能量指数（KE）,单轴抗压强度Rc/MPa\n" + ROWS,
        "Sample,Mean DT (ms),WET index,冲击能量指数平均值,UCS in MPa\n" + ROWS,
        "Sample,Indices,,,\n,DT,WET,KE,RC\n,ms,-,-,MPa\n" + ROWS,
        "Sample,DT,WET,KE,UCS\n,[s],,,(kPa)\na,0.038,6.4,7.1,21500\nb,.044,5.8,6.2,1.9e4\n",
        "试样,动态破坏时间,弹性能量指数,冲击能量指数,单轴抗压强度\nSample,DT/s,WET,KE,Rc/MPa\na,0.038,6.4,7.1,21.5\nb,0.044,5.8,6.2,19",
        HEADER + "a,38 ms,６．４,7.1,21500 kPa\nb,0.044s,5.8,6.2,19MPa\n",
        'sample,dt_ms,wet,ke,rc_kpa\na,38,6.4,7.1,"21,500"\nb,44,5.8,6.2,"19,000.0"\n',
        "sample;dt_ms;wet;ke;rc_kpa\na;38;6,4;7,1;21 500\nb;44;5,8;6,2;19.000,0\n",
        HEADER + ROWS.replace("\n", "\n" + HEADER, 1) + "Mean (n=2),41,6.1,6.65,20.25\n* dried for 24 h\n",
    ],
)
def test_other_ways_to_write_a_table(read, text):
    table = read(text)
    assert (indices(table), table.text("sample").to_list(), table.errors) == (CLEAN[:2], ["a", "b"], [])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("3号煤", each) for each in ("utf-8", "utf-8-sig", "utf-16", "gb18030")),
        ("Gië Rîrä-Buçnîné", "utf-8"),
        ("\x1b[31mé 46 µm 👩‍🔧", "utf-8"),
        ("Café ", "cp1252"),
    ],
)
def test_encodings(read, name, encoding):
    assert read(f"{HEADER}{name},38,6.4,7.1,21.5\n".encode(encoding)).text("sample")[0] == name.strip()


def test_chinese_that_starts_late_in_a_long_file(read):
    table = read((HEADER + ROWS * 20_000 + "三号试样,38,6.4,7.1,21.5\n").encode("gb18030"))
    assert table.text("sample")[-1] == "三号试样"


def test_padding_and_a_summary_among_many_repeats(read):
    table = read(HEADER + ROWS * 600 + "c ,38,6.4,7.1,21.5\nMean,41,6.1,6.65,20.25\n")
    assert (table.texts["sample"][-1], [each["row"] for each in table.left_out]) == ("c", [1203])


def test_an_encoding_can_be_given(read):
    content = f"{HEADER}Пласт,38,6.4,7.1,21.5\n".encode("cp1251")
    assert read(content, encoding="cp1251").text("sample")[0] == "Пласт"
    with pytest.raises(InputError, match="--encoding"):
        read(content, encoding="utf-8")


def test_other_columns_pass_through_as_text(read):
    table = read("hole,hole,dt_ms,wet,ke,rc_mpa,\n007,1.50,38,6.4,7.1,21.5,wet day\n")
    assert table.other.to_dicts() == [{"hole": "007", "hole (2)": "1.50", "column 7": "wet day"}]


def test_any_column_can_be_mapped(read):
    text = "T,A,B,Strength (psi)\n0.05,6.4,7.1,1000\n"
    table = read(text, column={"DT": "t", "wet": "A", "ke": "B", "rc_mpa": "strength"}, unit={"dt_ms": "s"})
    assert indices(table) == [[50, 6.4, 7.1, pytest.approx(6.894757)]]


def test_a_missing_unit_is_taken_only_where_the_values_fit_it(read):
    table = read("sample,DT,WET,KE,RC\n" + ROWS)
    assert (indices(table), len(table.notes)) == (CLEAN[:2], 2)
    with pytest.raises(InputError, match="`--unit` dt_ms"):
        read("DT,WET,KE,RC\n0.038,6.4,7.1,21.5\n")


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("", "empty_file", "empty"),
        (HEADER, "no_rows", "no rows"),
        ("sample,dt_ms,wet,ke\na,1,2,3\n", "missing_column", "rc_mpa"),
        ("dt_ms,wet,ke,Rc,UCS\n38,6,7,21,22\n", "ambiguous_column", "'Rc' and 'UCS'"),
        ("dt_ms,wet,ke,Rc (kN)\n38,6,7,21\n", "unknown_unit", "kN"),
        ("dt_ms,wet,ke,Rc\nms,,,blobs\n38,6,7,21\n", "unknown_unit", "blobs"),
        ("dt_ms,wet,ke,Rc\ns,,,MPa\n38,6,7,21\n", "ambiguous_unit", "in ms and in s"),
        (HEADER + ROWS + "sample,wet,dt_ms,ke,rc_mpa\n" + ROWS, "second_table", "row 4"),
        (HEADER + ROWS + ",s,,,kPa\n" + ROWS, "second_table", "row 4"),
        (HEADER + '"' + ROWS, "bad_table", "row 2 opens a quote"),
        ("RIFF\0\0\0\0WAVE" + "\0" * 50, "not_a_table", "not a table"),
    ],
)
def test_refusals_name_the_cause(read, text, code, words):
    with pytest.raises(InputError, match=words) as refusal:
        read(text)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("text", "decimal", "rc_mpa"),
    [
        ("dt_ms;wet;ke;rc_kpa\n38;6;7;21,500\n", "point", 21.5),
        ("dt_ms;wet;ke;rc_mpa\n38;6;7;21,500\n", "comma", 21.5),
        ("dt_ms;wet;ke;rc_kpa\n38;6,4;7;21.500\n", "comma", 21.5),
        ("dt_ms;wet;ke;rc_kpa\n38;6,4;7;21,500\n", "comma", 0.0215),
    ],
)
def test_a_number_with_two_readings_is_asked_about(read, text, decimal, rc_mpa):
    assert "`--decimal`" in read(text).errors[0]["message"]
    assert read(text, decimal=decimal).numbers["rc_mpa"].tolist() == [rc_mpa]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(("row", "cells"), [("c,240,3,1,2.4,10.2", 6), ("c,240,2.4,10.2", 4)])
def test_a_row_out_of_line_is_an_error(read, row, cells):
    table = read(f"{HEADER}{ROWS * 10}\n{row}\n{ROWS}")
    message = f"Row {23} (sample c): it has {cells} cells, and the header has 5."
    assert ([each["message"] for each in table.errors], len(table)) == ([message], 22)


@pytest.mark.parametrize("cell", ["inf", "1e999", "#DIV/0!", "about 5", "5-6", "5 kg", "1,2,3", "TRUE", "5±1"])
def test_what_is_no_number_is_an_error(read, cell):
    table = read(f'{HEADER}{ROWS}c,"{cell}",6.4,7.1,21.5\n')
    assert ([(each["row"], each["column"]) for each in table.errors], len(table)) == ([(4, "dt_ms")], 2)


@pytest.mark.parametrize(("cell", "bound"), [("> 0.5", 1), ("＞0.5", 1), ("大于0.5", 1), ("<0.5", -1)])
def test_bounds_are_converted_too(read, cell, bound):
    table = read(f"dt_s,wet,ke,rc_mpa\n{cell},6.4,7.1,21.5\n")
    assert (table.numbers["dt_ms"][0], table.bounds["dt_ms"][0]) == (500, bound)


@pytest.mark.parametrize(
    ("cell", "bound"), [("≥0.5", 2), (">=0.5", 2), ("大于等于0.5", 2), ("≤0.5", -2), ("<=0.5", -2)]
)
def test_a_bound_may_include_its_value(read, cell, bound):
    table = read(f"dt_s,wet,ke,rc_mpa\n{cell},6.4,7.1,21.5\n")
    assert (np.nextafter(table.numbers["dt_ms"][0], bound * np.inf), table.bounds["dt_ms"][0]) == (500, bound)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(
    ("more", "end", "bad"),
    [
        (",remark", ",", "c,240,3,1,2.4,10.2,"),
        (",remark", "", "c,240,3,1,2.4,10.2"),
        (",remark,by", ",,", "c,240,3.1,2.4,10,2,,"),
        ("", ",", "c,240,3,1,2.4,,"),
        ("", "", "c,1,240.5,3.1,2.4,"),
    ],
)
def test_an_unquoted_comma_shifts_no_cell_into_an_empty_one(read, more, end, bad):
    table = read(f"{HEADER.strip()}{more}\n" + ROWS.replace("\n", f"{end}\n") * 10 + bad)
    assert [(each["row"], "cut a number" in each["message"]) for each in table.errors] == [(22, True)]
    assert indices(table) == CLEAN[:2] * 10


def test_unquoted_decimal_commas_in_every_row(read):
    table = read(f"{HEADER.strip()},remark\na,38,6,7,21,5,\nb,44,5,6,19,5,\n")
    assert ([each["row"] for each in table.errors], len(table)) == ([2, 3], 0)


@pytest.mark.usefixtures("any_size")
def test_whole_numbers_may_have_a_comma_after_each_row(read):
    assert indices(read(HEADER + "a,38,6,7,21,\nb,44,5,6,19,\n" * 10)) == [[38, 6, 7, 21], [44, 5, 6, 19]] * 10


@pytest.mark.usefixtures("any_size")
def test_a_stated_decimal_comma_holds(read):
    table = read("dt_ms;wet;ke;rc_kpa\n" + "38;6;7;21.500\n" * 20, decimal="comma")
    assert set(table.numbers["rc_mpa"]) == {21.5}


def test_words_that_only_look_like_a_summary(read):
    rows = "Mean Creek 2,Max,38,6,7,21\nSUM-1,average,38,6,7,21\n3号煤平均值,,38,6,7,21\n"
    table = read("sample,remark,dt_ms,wet,ke,rc_mpa\n" + rows)
    assert (table.rows.tolist(), [each["row"] for each in table.left_out]) == ([2, 3], [4])
    assert len(read(HEADER + "Seam 3 mean,38,6,7,21\nSeam 5 mean,38,6,7,21\n")) == 2


def test_the_sheet_with_the_table_is_found(workbook):
    rows = [["dt_ms", "wet", "ke", "rc_mpa", "hole"], [38, 6.4, "7,1", 21.5, 7], ["=1/0", 1, 1, 1, 8]]

    def divide_by_zero(book):
        book.get_worksheet_by_name("data").write_formula("A3", "=1/0", None, "#DIV/0!")

    table = read_table(workbook({"notes": [["WET is a ratio"]], "data": rows}, divide_by_zero), INDICES)
    assert (indices(table), table.origin["sheet"], table.other["hole"].to_list()) == (CLEAN[:1], "data", ["7"])
    assert table.errors[0]["value"] == "#DIV/0!"

    path = workbook({"2025": rows[:2], "2026": rows[:2]})
    with pytest.raises(InputError, match=r"2025, 2026\. Choose with `--sheet`"):
        read_table(path, INDICES)
    assert read_table(path, INDICES, TableOptions(sheet="2026")).origin["sheet"] == "2026"


def test_a_stored_number_never_has_a_thousands_mark(workbook):
    path = workbook({"data": [["dt_ms", "wet", "ke", "rc_mpa"], [38, 1.234, 7, 21], [38, "6,4", 7, 21]]})
    assert read_table(path, INDICES, TableOptions(decimal="comma")).numbers["wet"].tolist() == [1.234, 6.4]


def test_specimens(read):
    rows = "Max,a.wav,a.csv,−1500,0:01:05.5\n2,b.wav,b.csv\n3,c.wav,,,\nTotal,,,,9\n"
    table = read("试件编号,声发射文件,载荷文件,时钟偏移/ms,End\n" + rows, SPECIMENS)
    assert table.text("specimen").to_list() == ["Max", "2"]
    assert_array_equal([table.numbers["clock_offset_s"], table.numbers["end_s"]], [[-1.5, np.nan], [65.5, np.nan]])
    assert [each["message"] for each in table.errors] == ["Row 4 (试件编号 3), column 载荷文件: the cell is empty."]
    assert [each["row"] for each in table.left_out] == [5]


def test_clips_need_only_two_columns(read):
    table = read("Label,File\nnone,my test.wav\n0,b.wav\n", CLIPS)
    assert (table.text("label").to_list(), "start_s" in table) == (["none", "0"], False)
    assert np.isnan(table.numbers["start_s"]).all()


def test_a_windows_path_is_no_footnote(read):
    table = read("recording,label\na.wav,shear\nD:\\tests\\b.wav,\nNote: dry\n", CLIPS)
    assert ([each["row"] for each in table.errors], [each["row"] for each in table.left_out]) == ([3], [4])


def test_the_manual_lists_every_known_header():
    listed = (INPUTS.parents[1] / "docs/tables.md").read_text("utf-8").partition("## Known headers")[2]
    for column in (column for layout in LAYOUTS.values() for column in layout.columns):
        assert f"| {', '.join(column.names)} | {', '.join(column.fallbacks)}" in listed


def test_field_lists(field_data):
    lists = {"pla-tensile/specimens": SPECIMENS, "pencil-break/clips": CLIPS, "uniaxial-tdms/specimens": CURVES}
    assert [len(read_table(field_data / f"{name}.csv", layout)) for name, layout in lists.items()] == [19, 164, 3]


@pytest.mark.usefixtures("any_size")
def test_ditto_marks_swallow_no_rows_in_a_file_of_any_size(tmp_path):
    remarks = {5: '"wet,\nthen dried"', 10: '"', 20: '"'}
    rows = [f"S-{n},100,3,2,9,{remarks.get(n, 'dry')}" for n in range(30)]
    (path := tmp_path / "t.csv").write_text("\n".join(["sample,dt_ms,wet,ke,rc_mpa,remark", *rows]))
    with pytest.raises(InputError, match="row 12 opens a quote"):
        read_table(path, INDICES)
