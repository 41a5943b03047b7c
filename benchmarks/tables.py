"""Each table reader beside its library's bare call, how time grows with size, and how fast a bomb is refused.

The XLS rows need xlwt, which only writes the input: ``pip install xlwt``.
"""

import argparse
import io
import struct
import sys
import tempfile
import zipfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import orjson
import polars as pl
import xlrd
import xlsxwriter
from python_calamine import CalamineWorkbook

from benchmarks.harness import peak_megabytes, race, report
from rocksense.errors import LimitError
from rocksense.formats.exports import save_result
from rocksense.formats.load_log import read_load_log
from rocksense.formats.tables import INDICES, read_table

SHEET = "xl/worksheets/sheet1.xml"


def indices(count):
    random = np.random.default_rng(count)
    names = {"seam": random.choice(["3号煤", "5号煤", "Seam 9"], count), "sample": [f"S-{n}" for n in range(count)]}
    return pl.DataFrame(
        names | {key: random.uniform(1, 90, count).round(2) for key in ("dt_ms", "wet", "ke", "rc_mpa")}
    )


def load_log(count):
    time_s = np.arange(count) / 100
    load = np.random.default_rng(count).normal(time_s / 50, 0.01).round(6)
    return pl.DataFrame({"Time (s)": time_s, "Load (kN)": load, "Displacement (mm)": (time_s / 1e3).round(6)})


def write_xlsx(frame, path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([frame.columns, *frame.rows()]):
            sheet.write_row(at, 0, row)


def write_xls(frame, path):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for at, row in enumerate([frame.columns, *frame.rows()]):
        for column, cell in enumerate(row):
            sheet.write(at, column, cell)
    book.save(path)


def bare_xlsx(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=True).to_python()


def bare_xls(path):
    sheet = xlrd.open_workbook(path, formatting_info=True).sheet_by_index(0)
    return [sheet.row_values(at) for at in range(sheet.nrows)]


def bare_json(path):
    return pl.DataFrame(orjson.loads(path.read_bytes()))


def readers(folder, scale):
    table = partial(read_table, layout=INDICES)
    cases = [
        ("CSV indices", "csv", 2_000_000, indices, pl.DataFrame.write_csv, table, pl.read_csv),
        ("CSV load log", "csv", 4_000_000, load_log, pl.DataFrame.write_csv, read_load_log, pl.read_csv),
        ("Parquet", "parquet", 2_000_000, indices, pl.DataFrame.write_parquet, table, pl.read_parquet),
        ("JSON", "json", 300_000, indices, pl.DataFrame.write_json, table, bare_json),
        ("XLSX", "xlsx", 100_000, indices, write_xlsx, table, bare_xlsx),
        *[("XLS", "xls", 60_000, indices, write_xls, table, bare_xls)] * bool(find_spec("xlwt")),
    ]
    for title, suffix, rows, make, write, ours, bare in cases:
        count = rows // scale
        large, small = folder / f"large.{suffix}", folder / f"small.{suffix}"
        write(make(count), large)
        write(make(count // 10), small)
        mine, theirs, tenth = race(partial(ours, large), partial(bare, large), partial(ours, small))
        detail = f"{mine:.3f} s, bare {theirs:.3f} s"
        report(f"{title}, {count:,} rows, against the bare call", mine / theirs, "×", at_most=1.2, detail=detail)
        report(f"{title}, ten times the rows", mine / tenth, "×", at_most=13)


def exports(folder, scale):
    frame = indices(1_000_000 // scale)
    ours, bare = partial(save_result, {"rows": frame}, folder / "a.csv"), partial(frame.write_csv, folder / "b.csv")
    mine, theirs = race(ours, bare)
    report(f"CSV export, {len(frame):,} rows, against polars", mine / theirs, "×", detail=f"{mine:.3f} s")
    frame = frame.head(len(frame) // 50)
    ours, bare = partial(save_result, {"rows": frame}, folder / "a.xlsx"), partial(write_xlsx, frame, folder / "b.xlsx")
    mine, theirs = race(ours, bare, repeats=2)
    report(f"XLSX export, {len(frame):,} rows, against XlsxWriter", mine / theirs, "×", detail=f"{mine:.3f} s")


def refuse(path):
    try:
        read_table(path, INDICES)
    except LimitError:
        return
    raise AssertionError(f"{path} was read")


def bombs(folder):
    write_xlsx(indices(3), good := io.BytesIO())
    stated = bytearray(good.getvalue())
    struct.pack_into("<I", stated, stated.rindex(SHEET.encode()) - 22, 4_000_000_000)
    (folder / "unpacks to 4 GB.xlsx").write_bytes(stated)
    far = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    with zipfile.ZipFile(good) as old, zipfile.ZipFile(folder / "spans 17 billion cells.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", far))
    for title in ("unpacks to 4 GB", "spans 17 billion cells"):
        path = folder / f"{title}.xlsx"
        report(f"Refusing a workbook that {title}", race(partial(refuse, path))[0], "s", at_most=1)
        code = "import sys; from benchmarks.tables import refuse; refuse(sys.argv[1])"
        report("The same, whole process", peak_megabytes([sys.executable, "-c", code, path]), "MB", at_most=300)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a quarter of the rows")
    scale = 4 if parser.parse_args().quick else 1
    with tempfile.TemporaryDirectory() as folder:
        readers(Path(folder), scale)
        exports(Path(folder), scale)
        bombs(Path(folder))


if __name__ == "__main__":
    main()
