import csv
import json
import traceback
from functools import partialmethod

import pytest
import sqlalchemy as sa
from python_calamine import CalamineWorkbook

from deploy.processes import free_port
from rocksense import InputError, liability
from rocksense.errors import ConflictError
from rocksense.formats.databases.connection import connect, parse_url
from rocksense.workflows.extraction import Runner
from rocksense.workflows.liability.batches import ledger, running
from tests import liability_mines as mines

SECRET = "s3cr3t-word"


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'mine.sqlite'}"


@pytest.fixture(params=["sqlite", "postgres", "mysql"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(running, "PAGE_ROWS", 10)
    monkeypatch.setattr(ledger, "PAGE_ROWS", 2)


def source(url, **changes):
    return liability.MineSource(url, liability.SourceTable(**mines.MAPPING | changes))


def results(state, **chosen):
    with liability.open_state(state) as kept:
        return [row for page in kept.pages(limit=7, **chosen) for row in page]


class Killed(BaseException):
    pass


class At(Runner):
    """Does something at the nth report of a stage."""

    def __init__(self, stage, turn, action=None):
        self.stage, self.turn, self.action = stage, turn, action

    def progress(self, stage, done):
        self.turn -= stage.startswith(self.stage)
        if self.turn == 0:
            self.turn = -1
            if self.action is None:
                raise Killed
            self.action()


def test_every_row_gets_a_result_or_an_error_and_then_only_changes_are_taken(url, tmp_path, small_pages):
    mines.fill(url, 25)
    odd = [(30, -1, 3, "2", 9000), (31, 0.2, 3, "n.a.?", 9000), (32, None, None, None, None), (33, 0.9, 1, "<1", 4000)]
    mines.add(url, [*odd, (34, *mines.KINDS[0]), (34, *mines.KINDS[2]), (None, *mines.KINDS[0])])
    mine, state = source(url, results_table="graded"), tmp_path / "state"
    first = liability.grade_database(mine, state=state)
    rows = {row["key"]: row for row in results(state, batch_id=first["id"])}
    assert (rows["0"]["dt_ms"], rows["0"]["rc_mpa"], rows["33"]["bounds"]) == (38, 21.5, "ke < 1")
    assert "negative" in rows["30"]["error"]
    assert "n.a.?" in rows["31"]["error"]
    assert "More than one row" in rows["34"]["error"]
    assert [first["counts"][name] for name in ("stored", "bad", "without_key")] == [30, 3, 1]
    assert [error["key"] for error in first["errors"]] == [None, "30", "31", "34"]
    odd_grades = {"30": None, "31": None, "32": None, "33": "none", "34": None}
    assert dict(mines.written(url)) == dict(mines.expected(25)) | odd_grades

    with mines.opened(url) as connection:
        connection.execute(mines.SAMPLES.update().where(mines.SAMPLES.c.Id == 30).values(fall=0.2))
    mines.add(url, [(40, *mines.KINDS[0])])
    second = liability.grade_database(mine, state=state, only_changed=True)
    assert [row["key"] for row in results(state, batch_id=second["id"])] == ["30", "40"]
    assert second["counts"]["unchanged"] == 29
    assert list(rows.values()) == results(state, batch_id=first["id"])
    newest = [(row["key"], row["grade"]) for row in results(state, source_id=mine.identity)]
    assert sorted(newest) == sorted(mines.written(url))
    assert (len(newest), dict(newest)["30"]) == (31, "weak")
    other_model = liability.train(None, liability.TrainSettings(repeats=1))[0]
    assert liability.grade_database(mine, state=state, only_changed=True, model=other_model)["counts"]["stored"] == 31


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("stage", "turn"), [("Grading", 4), ("Writing", 1)])
def test_a_batch_that_is_cut_off_resumes_with_one_result_a_row(url, tmp_path, small_pages, stage, turn):
    mines.fill(url, 55)
    mine, state = source(url, results_table="graded"), tmp_path / "state"
    with pytest.raises(Killed):
        liability.grade_database(mine, state=state, runner=At(stage, turn))
    before = results(state, source_id=mine.identity)
    assert len(before) == (30 if stage == "Grading" else 55)
    batch = liability.grade_database(mine, state=state)
    after = results(state, batch_id=batch["id"])
    assert after[: len(before)] == before
    assert sorted((row["key"], row["grade"]) for row in after) == sorted(mines.written(url)) == mines.expected(55)
    assert batch["counts"]["stored"] == 55


def test_of_two_runs_at_once_the_later_takes_over(sqlite_url, tmp_path, small_pages):
    mines.fill(sqlite_url, 55)
    mine, state = source(sqlite_url), tmp_path / "state"
    with pytest.raises(ConflictError, match="taken over"):
        liability.grade_database(
            mine, state=state, runner=At("Grading", 3, lambda: liability.grade_database(mine, state=state))
        )
    assert sorted((row["key"], row["grade"]) for row in results(state, source_id=mine.identity)) == mines.expected(55)


def test_reading_is_read_only_and_a_view_serves(url, tmp_path):
    mines.fill(url, 3)
    with pytest.raises(InputError, match=r"(?i)read.?only"), connect(parse_url(url)) as connection:
        connection.execute(mines.SAMPLES.delete())
    with mines.opened(url) as connection:
        connection.execute(sa.schema.CreateView(mines.SAMPLES.select(), "seen"))
    assert liability.grade_database(source(url, table="seen"), state=tmp_path / "state")["counts"]["stored"] == 3
    with pytest.raises(InputError, match="not a table of rocksense's results"):
        liability.grade_database(source(url, table="seen", results_table=mines.NAME))
    with pytest.raises(InputError, match="cannot be the table that is read"):
        source(url, results_table=mines.NAME.upper())


def test_results_wait_for_a_results_database_that_is_away(sqlite_url, tmp_path):
    mines.fill(sqlite_url, 6)
    target, state = tmp_path / "target.sqlite", tmp_path / "state"
    mine = liability.MineSource(sqlite_url, source(sqlite_url, results_table="graded").table, f"sqlite:///{target}")
    target.touch()
    with pytest.raises(InputError, match="Cannot reach"):
        liability.grade_database(mine, state=state, runner=At("Grading", 1, target.unlink))
    target.touch()
    liability.grade_database(mine, state=state, only_changed=True)
    assert sorted(mines.written(mine.results_url)) == mines.expected(6)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"table": "gone"}, "gone"),
        ({"key_column": "no"}, "key-column"),
        ({"column": {}}, "dt_ms"),
        ({"unit": {}}, "no unit"),
    ],
)
def test_a_wrong_mapping_names_its_cause(sqlite_url, changes, cause):
    mines.fill(sqlite_url, 3)
    with pytest.raises(InputError, match=cause):
        source(sqlite_url, **changes).check()


@pytest.mark.parametrize(
    "written",
    [
        "postgresql://u:{0}@127.0.0.1:{1}/db",
        "postgresql://127.0.0.1:{1}/db?user=u&password={0}",
        "mysql://u:{0}@127.0.0.1:{1}/db",
        "mariadb://u:{0}@127.0.0.1:{1}/db?charset={0}",
        "postgresql://u:x@{0}@127.0.0.1:{1}/db",
        "postgresql://u:{0}@127.0.0.1:{0}/db",
        "postgresql://127.0.0.1:{1}/db?{0}=1",
        "{0}",
    ],
)
def test_no_error_or_traceback_shows_a_password(written):
    mine = source(written.format(SECRET, free_port()))
    with pytest.raises(InputError) as refusal:
        mine.check()
    assert SECRET not in "".join(traceback.format_exception(refusal.value)) + repr(mine)


@pytest.mark.parametrize(
    "written",
    [
        "oracle://u@127.0.0.1/db",
        "postgresql+asyncpg://u@127.0.0.1/db",
        "postgresql://u@127.0.0.1/db?passfile=x",
        "postgresql://u@127.0.0.1/db?options=-cdefault_transaction_read_only%3Doff",
        "postgresql:///db",
        "mysql://u@127.0.0.1/db?local_infile=1",
        "mysql://u@127.0.0.1/db?init_command=SELECT+1",
        "mysql://u@127.0.0.1/db?read_default_file=x",
        "sqlite://",
        "sqlite:///:memory:",
        "sqlite:///file:x.sqlite?uri=true",
        "sqlite:///x.sqlite?plugin=x",
    ],
)
def test_other_dialects_and_options_are_refused(written):
    with pytest.raises(InputError) as refusal:
        parse_url(written)
    assert refusal.value.code == "bad_url"


def test_the_state_and_the_source_cannot_be_one_file(sqlite_url, tmp_path):
    mines.fill(sqlite_url, 3)
    with pytest.raises(InputError, match="another database"):
        liability.grade_database(source(sqlite_url), state=tmp_path / "mine.sqlite")
    liability.grade_database(source(sqlite_url), state=tmp_path / "state")
    (tmp_path / "link").hardlink_to(tmp_path / "state")
    with pytest.raises(InputError, match="own database"):
        source(f"sqlite:///{tmp_path / 'link'}").check()
    with pytest.raises(InputError, match="Cannot reach"):
        source(f"sqlite:///{tmp_path / 'absent'}").check()
    assert not (tmp_path / "absent").exists()


def test_the_command_exports_with_no_server(cli, sqlite_url, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger.Ledger, "page", partialmethod(ledger.Ledger.page, limit=8))
    monkeypatch.setenv("ROCKSENSE_SOURCE_URL", sqlite_url)
    command = ["liability", "batch", "--table", mines.NAME, "--key-column", "Id", "--column", "dt=fall"]
    command += ["--column", "rc=strength", "--unit", "dt=s", "--unit", "rc=kPa"]
    mines.add(sqlite_url, [])
    assert "--state" in cli(*command).err
    assert cli(*command, "-o", tmp_path / "out.csv").code == 0
    mines.fill(sqlite_url, 21)
    for suffix in ("csv", "json", "xlsx"):
        assert "21 results stored" in cli(*command, "-o", tmp_path / f"out.{suffix}").out
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert sorted((row["key"], row["grade"]) for row in csv.DictReader(file)) == mines.expected(21)
    rows = json.loads((tmp_path / "out.json").read_bytes())["rows"]
    assert len(rows) == 21
    assert CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).height == 22
    assert ".csv" in cli(*command, "-o", tmp_path / "out.txt").err


def test_a_new_results_table_gets_the_unchanged_rows_too(sqlite_url, tmp_path):
    mines.fill(sqlite_url, 6)
    for table in ("graded", "regraded"):
        liability.grade_database(source(sqlite_url, results_table=table), state=tmp_path / "state", only_changed=True)
        assert sorted(mines.written(sqlite_url, table)) == mines.expected(6)


def test_a_decimal_comma_leaves_cells_that_are_numbers_alone(url, tmp_path):
    mines.add(url, [(1, 1.125, 3.125, "2,4", 10200), (2, 0.24, float("inf") if "sqlite" in url else -1, "2", 10200)])
    batch = liability.grade_database(source(url, decimal="comma"), state=tmp_path / "state")
    good, bad = results(tmp_path / "state", batch_id=batch["id"])
    assert [good[key] for key in ("dt_ms", "wet", "ke", "rc_mpa")] == [1125, 3.125, 2.4, 10.2]
    assert "wet" in bad["error"]


def test_keys_that_differ_only_in_padding_are_one_key(sqlite_url, tmp_path, small_pages):
    keys = ["a", "a ", *"bcdefgh", "i", "i ", "j  "]
    with mines.opened(sqlite_url) as connection:
        connection.exec_driver_sql("CREATE TABLE padded (id TEXT PRIMARY KEY, dt_ms, wet, ke, rc_mpa)")
        connection.exec_driver_sql("INSERT INTO padded VALUES (?, 240, 3, 2, 10)", [(key,) for key in keys])
    mine = liability.MineSource(sqlite_url, liability.SourceTable(table="padded", key_column="id"))
    batch = liability.grade_database(mine, state=tmp_path / "state")
    assert [row["key"] for row in results(tmp_path / "state", batch_id=batch["id"])] == list("abcdefghij")
    assert [error["key"] for error in batch["errors"]] == ["a", "i"]
