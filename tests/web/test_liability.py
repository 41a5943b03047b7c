import csv
import io
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

INPUTS = Path(__file__).parents[1] / "inputs"
MARKUP = '<img src=x onerror="alert(1)">'
FORMULA = "=SUM(A1:A9)"
#: Where a chart's lowest mark of a strong sample is. The legend's is above it.
LOWEST_RED = """(canvas) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const at = data.findLastIndex((red, i) => i % 4 == 0 && red > 190 && data[i + 1] < 110 && data[i + 3] > 150) / 4;
    return at > 40 * width && { x: (at % width) - 3, y: Math.floor(at / width) - 2 };
}"""
#: Enters each text in its field, with no pause in which the page could redraw.
AT_ONCE = """(entries) => entries.forEach(([label, text]) => {
    const input = document.querySelector(`input[aria-label="${label}"]`);
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, text);
    input.dispatchEvent(new Event("input", { bubbles: true }));
    input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
})"""


def drop(page, label, *files):
    """Each file is a path, or a name and its text."""
    offered = [
        each if isinstance(each, Path) else {"name": each[0], "mimeType": "text/csv", "buffer": each[1].encode()}
        for each in files
    ]
    page.get_by_label(label, exact=True).set_input_files(offered)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def column(page, table, header):
    """The cells under a header, as a locator."""
    table = page.get_by_role("table", name=table, exact=True)
    # The place is found anew at each try, because columns can join the table after it is first drawn.
    named = f"ancestor::*[@role='table']//*[@role='columnheader'][@title='{header}' or normalize-space()='{header}']"
    same_place = f"count(preceding-sibling::*) = count({named}/preceding-sibling::*)"
    return table.locator(f"xpath=.//*[@role='cell'][{named} and {same_place}]")


def rows_of(workbook):
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
    return [
        row for name in book.sheet_names for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python()
    ]


def grade_file(page, visit, file):
    visit("/liability")
    drop(page, "A table of indices", file)
    click(page, "Grade the table")


def paste(page, label, text):
    page.get_by_label(label).evaluate(
        """(input, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
        }""",
        text,
    )


def test_a_dropped_workbook_becomes_a_report(page, visit, download, look):
    visit("/start")
    look("start")
    drop(page, "A table of indices", INPUTS / "office-sheet.xlsx")
    expect(page.get_by_text("5 good rows")).to_be_visible()
    expect(page.get_by_role("table", name="Rows left out")).to_be_visible()
    look("liability-preview")
    click(page, "Grade the table")
    expect(column(page, "Graded samples", "Grade")).to_have_text(["▲Strong", "▲Strong", "◆Weak", "◆Weak", "●None"])
    expect(page.locator("canvas")).to_have_count(2)
    look("liability-grades")

    assert "office-sheet.xlsx" in download("Report", "English").decode()
    assert "冲击倾向性" in download("Report", "中文").decode()
    assert download("Export: RC against DT, with the limits", "PNG image").startswith(b"\x89PNG")
    points = list(
        csv.reader(io.StringIO(download("Export: RC against DT, with the limits", "CSV").decode("utf-8-sig")))
    )
    assert points[0] == ["Series", "DT (ms)", "RC (MPa)"]
    assert [point[0] for point in points[1:]] == ["Strong", "Strong", "Weak", "Weak", "None"]

    page.reload()
    click(page, "Grade by seam")
    expect(page.get_by_role("table", name="Graded groups")).to_be_visible()
    expect(page.get_by_role("columnheader", name="Mean ± SD (n)")).to_be_visible()

    page.get_by_role("link", name="Start").click()
    example = page.get_by_role("link", name="Open the example").first
    expect(example).to_have_attribute("href", "#/liability?example")


def test_columns_and_units_can_be_corrected(page, visit, tolerated):
    tolerated.append("422")
    visit("/liability")
    drop(page, "A table of indices", ("odd.csv", "sample,dt_ms,wet,ke,Peak\nB-1,38,6.4,7.1,21500\n"))
    expect(page.get_by_role("alert")).to_contain_text("rc_mpa")
    expect(page.get_by_role("button", name="Grade the table")).to_be_disabled()
    page.get_by_role("combobox", name="Column of RC").click()
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["sample", "dt_ms", "wet", "ke", "Peak"])
    page.evaluate(AT_ONCE, [("Column of RC", "Peak"), ("Unit of RC", "kPa")])
    expect(column(page, "First rows, as understood", "RC (MPa)")).to_have_text(["21.5"])
    expect(page).to_have_url(re.compile("Peak.*kPa"))
    page.reload()
    click(page, "Grade the table")
    expect(column(page, "Graded samples", "RC (MPa)")).to_have_text(["21.5"])

    visit("/liability")
    drop(page, "A table of indices", ("twice.csv", "dt_ms,wet,ke,RC,UCS\n38,6.4,7.1,21.5,20\n"))
    expect(page.get_by_role("alert")).to_contain_text("more than one")
    page.get_by_role("combobox", name="Column of RC").click()
    page.get_by_role("option", name="UCS", exact=True).click()
    expect(column(page, "First rows, as understood", "RC (MPa)")).to_have_text(["20"])


def test_typed_numbers_are_graded_with_reasons(page, visit, look):
    visit("/liability")
    for label, value in {"DT (ms)": "208.8", "WET": "7.316", "KE": "1.526", "RC (MPa)": "13.232"}.items():
        page.get_by_label(f"{label}, row 1").fill(value)
    expect(page.get_by_text("It would be strong with RC ≥ 14 MPa, a change of +5.8%.")).to_be_visible()
    page.get_by_label("KE, row 1").fill("1..5")
    expect(page.get_by_role("alert")).to_contain_text("1..5")
    visit("/liability?example", language="zh")
    expect(page.get_by_text("标准的综合评判：强冲击。")).to_be_visible()
    look("liability-typed")


def test_cells_pasted_from_excel(page, visit):
    visit("/liability")
    paste(page, "Sample, row 1", "38\t6.4\t7.1\t21.5\r\n>500\t1.3\t1.1\t4.4\r\n")
    expect(page.get_by_label("DT (ms), row 2")).to_have_value(">500")
    click(page, "Save, for rulings and a report")
    expect(column(page, "Graded samples", "Grade")).to_have_text(["▲Strong", "●None"])
    expect(column(page, "Graded samples", "DT (ms)")).to_have_text(["38", ">500"])

    page.go_back()
    paste(page, "Sample, row 1", "RC/MPa\tKE\tWET\tDT/s\r\n10.2\t2.4\t3.1\t0.24\r\n")
    expect(column(page, "First rows, as understood", "DT (ms)")).to_have_text(["240"])


def test_a_pasted_column_keeps_its_empty_cell_and_goes_with_its_key(page, visit):
    visit("/liability")
    paste(page, "KE, row 1", "7.1\r\n\r\n1.1\r\n")
    for row, text in enumerate(("7.1", "", "1.1"), 1):
        expect(page.get_by_label(f"KE, row {row}")).to_have_value(text)
    visit("/liability", role="admin")
    expect(page.get_by_label("KE, row 1")).to_have_value("")


def test_a_row_for_review_gets_a_ruling(page, visit, web_api, download, look):
    rows = "sample,dt_ms,wet,ke,rc_mpa\nR-1,38,6.4,7.1,21.5\nR-2,170,8.2,1.9,17.5\nR-3,-5,3,2,10\n"
    grade_file(page, visit, ("review.csv", rows))
    expect(column(page, "Bad rows", "Content")).to_have_text(["-5"])
    page.get_by_label("Only rows for review").check()
    expect(column(page, "Graded samples", "sample")).to_have_text(["R-2"])
    expect(page.get_by_role("complementary")).to_contain_text("The standard's vote is tied")
    click(page, "Make a ruling")
    page.get_by_role("radio", name="Weak").check()
    page.get_by_role("textbox", name="Reason").fill("Its neighbours are weak")
    look("liability-ruling")
    click(page, "Save the ruling")
    expect(column(page, "Graded samples", "Ruling")).to_have_text(["Weak"])
    (stored,) = web_api.items("/v1/liability/rulings", key="R-2")
    assert (stored["ruling"]["grade"], stored["ruling"]["ruled_by"]) == ("weak", "web operator")

    click(page, "Grade again, with the rulings")
    expect(column(page, "Graded samples", "Ruling")).to_have_text(["–", "Weak"])
    expect(page.get_by_text("Rulings made since")).to_be_hidden()
    assert "Its neighbours are weak" in download("Report", "English").decode()
    indices = {"dt_ms": 170, "wet": 8.2, "ke": 1.9, "rc_mpa": 17.5}
    web_api.post("/v1/liability/rulings", {**indices, "key": "R-2", "grade": "strong", "reason": "Tested again"})
    visit("/liability/rulings")
    expect(column(page, "Rulings", "Stands")).to_have_text(["Yes", "No"])
    page.get_by_role("cell", name="Its neighbours are weak").click()
    expect(page.get_by_role("note")).to_contain_text("Its neighbours are weak")
    look("liability-rulings")


def test_names_stay_text(page, visit, download):
    table = io.StringIO()
    rows = [["sample", "dt_ms", "wet", "ke", "rc_mpa"], [MARKUP, 38, 6.4, 7.1, 21.5], [FORMULA, 240, 3.1, 2.4, 10.2]]
    csv.writer(table).writerows(rows)
    grade_file(page, visit, ("names.csv", table.getvalue()))
    expect(column(page, "Graded samples", "sample")).to_have_text([MARKUP, FORMULA])

    chart = page.get_by_role("img", name="RC against DT, with the limits")
    expect(chart.locator("canvas")).to_be_visible()
    chart.hover(position=page.wait_for_function(LOWEST_RED, arg=chart.locator("canvas").element_handle()).json_value())
    expect(chart).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)

    for button in ("Export: Graded samples", "Export result"):
        # A formula would be read as its value.
        assert {MARKUP, FORMULA, 21.5} <= {cell for row in rows_of(download(button, "Excel workbook")) for cell in row}
        text = download(button, "CSV").decode()
        cells = {cell for row in csv.reader(io.StringIO(text)) for cell in row}
        assert text.startswith("\ufeff")
        assert {MARKUP, f"'{FORMULA}"} <= cells
    report = download("Report", "English").decode()
    assert "&lt;img src=x" in report
    assert "<img src=x" not in report


def test_a_long_table_is_searched_and_exported_whole(page, visit, download):
    rows = "".join(f"S{number},{20 + number / 10},3.1,2.4,10.2\n" for number in range(5000))
    grade_file(page, visit, ("long.csv", f"sample,dt_ms,wet,ke,rc_mpa\n{rows}"))
    table = page.get_by_role("table", name="Graded samples")
    table.evaluate("table => table.scrollTo(0, 1e9)")
    expect(table.get_by_role("cell", name="S4999")).to_be_visible()
    assert table.get_by_role("row").count() < 40
    assert len(rows_of(download("Export: Graded samples", "Excel workbook"))) == 5001
    page.get_by_label("Search: Graded samples").fill("s123")
    click(page, "DT (ms)")
    click(page, "DT (ms) ↑")
    expect(column(page, "Graded samples", "sample")).to_have_text([*(f"S123{9 - each}" for each in range(10)), "S123"])


def curve(peak_kn):
    """A straight rise with one unloading from 80 %, and a straight fall: KE is 4, WET 3 and DT 200 ms."""
    times, loads = [0, 1, 9, 15, 21, 23, 23.2, 24], np.array([0, 0, 0.8, 0, 0.8, 1, 0, 0]) * peak_kn
    travels, time = [0, 0, 0.8, 0.2, 0.8, 1, 1.25, 1.3], np.arange(0, 24, 0.005)
    lines = zip(time, np.interp(time, times, loads), np.interp(time, times, travels), strict=True)
    return "Time (s),Load (kN),Displacement (mm)\n" + "".join(f"{t:.3f},{f:.4f},{x:.5f}\n" for t, f, x in lines)


def test_curves_give_indices_and_a_grade(page, visit, look):
    visit("/liability/curves")
    look("liability-curves")
    drop(page, "Curves of load and displacement", ("one.csv", curve(20)))
    page.get_by_label("Diameter (mm)").fill("50")
    click(page, "Compute the indices")
    expect(page.locator("canvas")).to_have_count(3)
    expect(page.get_by_text("10.19", exact=True)).to_be_visible()
    look("liability-curve")

    visit("/liability/curves")
    drop(page, "Curves of load and displacement", ("one.csv", curve(20)), ("two.csv", curve(24)))
    page.get_by_label("Diameter (mm)").fill("50")
    expect(page.get_by_role("table", name="First rows, as understood")).to_be_visible()
    look("liability-curve-list")
    click(page, "Compute the indices")
    expect(column(page, "Graded groups", "Grade")).to_have_text(["◆Weak"])
    expect(column(page, "Indices of each specimen", "RC (MPa)")).to_have_text(["10.19", "12.22"])
    look("liability-groups")


def test_models_are_compared_and_trained(page, visit, web_api, look):
    settings = {"repeats": 1, "method": ["monotone", "linear-svm"]}
    scores = web_api.run("/v1/liability/comparisons", {"settings": settings})["models"]
    visit("/liability/comparison")
    expect(column(page, "Method", "Accuracy (%)")).to_have_text([f"{100 * each['accuracy']:.1f}" for each in scores])
    page.get_by_role("cell", name="Linear SVM").click()
    expect(page.get_by_role("table", name="Confusion, over all shuffles: Linear SVM")).to_be_visible()
    look("liability-comparison")
    page.get_by_label("Shuffles", exact=True).fill("1")
    click(page, "Train")
    expect(page.get_by_text(f"{100 * scores[0]['accuracy']:.1f}%", exact=True)).to_be_visible()
    look("liability-training")
    page.go_back()
    click(page, "Statistics")
    expect(page.get_by_role("table", name="Pearson's correlations").get_by_role("row")).to_have_count(7)
    look("liability-statistics")


def test_a_database_is_connected_and_graded(page, visit, download, look, tmp_path):
    with closing(sqlite3.connect(tmp_path / "mine.sqlite")) as mine, mine:
        mine.execute("create table lab (id text primary key, dt_ms real, wet real, ke real, peak real)")
        mine.executemany("insert into lab values (?, ?, ?, ?, ?)", [("M-1", 38, 6.4, 7.1, 21.5), ("M-2", 800, 1, 1, 4)])
    visit("/liability/databases", role="admin")
    click(page, "Connect a database")
    fields = {
        "Name": "Lab",
        "Database URL": f"sqlite:///{tmp_path}/mine.sqlite",
        "Key column": "id",
        "RC column": "peak",
    }
    for label, text in fields.items():
        page.get_by_role("dialog").get_by_label(label).fill(text)
    page.locator("input[name=table]").fill("lab")
    look("liability-source-form")
    click(page, "Check and save")
    click(page, "Grade all rows")
    expect(column(page, "Results of this batch", "Grade")).to_have_text(["▲Strong", "●None"])
    look("liability-batch")
    page.get_by_role("link", name="Open the database's page").click()
    expect(column(page, "Batches", "Graded")).to_have_text(["2"])
    assert b"M-2" in download("All rows", "CSV")
    look("liability-source")
    click(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No database is connected")).to_be_visible()
