import csv
import io

import pytest
import sqlalchemy as sa

from deploy import local
from deploy.processes import free_port, wait_until
from rocksense import RocksenseError
from rocksense.workflows.liability.batches.ledger import PAGE_ROWS
from tests import liability_mines as mines

SOURCES = "/v1/liability/sources"


def create(api, url, **more):
    settings = mines.MAPPING | more.pop("settings", {})
    return f"{SOURCES}/{api.post(SOURCES, {'name': 'Lab', 'url': url, 'settings': settings, **more})['id']}"


def grades(api, path, **params):
    return sorted((row["key"], row["grade"]) for row in api.items(f"{path}/results", **params))


@pytest.fixture
def sqlite_url(tmp_path):
    mines.fill(url := f"sqlite:///{tmp_path / 'mine.sqlite'}", 7)
    return url


def test_a_batch_is_stored_paged_exported_and_written_back_and_shows_no_password(api, server, keys, postgres_url):
    mines.fill(postgres_url, 25)
    body = {"name": "Lab", "url": postgres_url, "settings": mines.MAPPING}
    assert api.http.post(SOURCES, json=body, headers=keys["operator"]).status_code == 403
    path = create(api, postgres_url, settings={"results_table": "graded"})
    first = api.run(f"{path}/batches", {})
    assert grades(api, path, limit=10) == sorted(mines.written(postgres_url)) == mines.expected(25)

    mines.add(postgres_url, [(25, 0.1728, 14.948, "1.561", 18105)])
    second = api.run(f"{path}/batches", {"only_changed": True})
    assert list(api.items(f"{path}/batches", limit=1)) == [second, first]
    assert grades(api, path, batch_id=second["id"]) == grades(api, path, review=True) == [("25", "strong")]
    (flagged,) = api.items(f"{path}/results", review=True)
    ruling = {name: flagged[name] for name in ("key", "dt_ms", "wet", "ke", "rc_mpa")}
    api.post("/v1/liability/rulings", {**ruling, "grade": "weak", "reason": "=1+1"})
    text = api.request("GET", f"{path}/export").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len(rows) == 26
    assert {"strong", "weak", "'=1+1"} <= set(rows[-1].values())

    refusal = api.http.patch(path, json={"url": postgres_url + "_absent"})
    assert refusal.json()["code"] == "source_unreachable"
    said = [text, refusal.text, api.get(SOURCES), api.get(path), first, api.get(f"/v1/jobs/{first['id']}")]
    said += [each.log.read_text() for name, each in server.processes.items() if name != "postgres"]
    assert sa.make_url(postgres_url).password not in str(said)
    api.request("DELETE", path)
    assert api.http.get(f"{path}/results").status_code == 404
    assert len(mines.written(postgres_url)) == 26


def test_a_schedule_takes_new_rows(api, sqlite_url):
    path = create(api, sqlite_url, schedule={"every_s": 1})
    wait_until(lambda: len(grades(api, path)) == 7, "the first batch", 30)
    mines.add(sqlite_url, [(7, *mines.KINDS[1])])
    wait_until(lambda: grades(api, path) == mines.expected(8), "the new row", 30)
    assert api.request("PATCH", path, json={"schedule": None}).json()["due_at"] is None
    assert sum(batch["counts"]["stored"] for batch in api.items(f"{path}/batches")) == 8


def test_a_source_that_is_away_fails_its_batch_and_loses_nothing(api, sqlite_url, tmp_path):
    with pytest.raises(RocksenseError, match="Cannot reach"):
        create(api, f"postgresql://u:p@127.0.0.1:{free_port()}/db")
    path = create(api, sqlite_url)
    api.run(f"{path}/batches", {})
    away = (tmp_path / "mine.sqlite").rename(tmp_path / "away")
    job = api.post(f"{path}/batches")
    with pytest.raises(RocksenseError, match="Cannot reach"):
        api.result(job["id"])
    assert grades(api, path) == mines.expected(7)
    away.rename(tmp_path / "mine.sqlite")
    api.post(f"/v1/jobs/{job['id']}/retry")
    assert api.result(job["id"])["counts"]["stored"] == 7


def test_the_servers_own_database_is_refused_under_any_spelling(api, server, sqlite_url, tmp_path):
    if isinstance(server, local.Suite):
        own = server.environment("liability")["ROCKSENSE_DATABASE_URL"]
        spellings = [own, own.replace("127.0.0.1", "localhost")]
    else:
        own = server.processes["embedded"].log.with_name("data") / "rocksense.sqlite"
        (tmp_path / "link").symlink_to(own)
        spellings = [f"sqlite:///{own}", f"sqlite:///{tmp_path / 'link'}", f"sqlite:///{own.parent}/../data/{own.name}"]
    for url in spellings:
        with pytest.raises(RocksenseError, match="own database"):
            create(api, url, settings={"table": "keys", "key_column": "id"})
        with pytest.raises(RocksenseError, match="own database"):
            create(api, sqlite_url, results_url=url, settings={"results_table": "graded"})


# Reading a row past the first page waits for as long as the test holds a lock.
GATED = f"""
CREATE TABLE samples AS SELECT n AS id FROM generate_series(1, {PAGE_ROWS + 200}) AS n;
ALTER TABLE samples ADD PRIMARY KEY (id);
CREATE FUNCTION gate(int) RETURNS int STABLE LANGUAGE sql AS 'SELECT 240 FROM pg_advisory_xact_lock_shared(1)';
CREATE VIEW gated AS SELECT id, CASE WHEN id > {PAGE_ROWS + 100} THEN gate(id) ELSE 240 END AS dt_ms,
    3 AS wet, 2 AS ke, 10 AS rc_mpa FROM samples
"""


def test_a_server_killed_in_a_batch_finishes_it_with_one_result_a_row(postgres_url, tmp_path):
    with mines.opened(postgres_url) as connection:
        connection.exec_driver_sql(GATED)
    with local.embedded(tmp_path) as server, server.client() as api:
        path = create(api, postgres_url, settings={"table": "gated", "key_column": "id", "column": {}, "unit": {}})
        with mines.opened(postgres_url) as connection:
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(1)")
            job = api.post(f"{path}/batches")
            assert api.http.post(f"{path}/batches").json()["code"] == "batch_running"
            wait_until(lambda: api.get(f"{path}/results", limit=1)["items"], "the first results")
            server.processes["embedded"].kill()
        server.processes["embedded"].start().wait()
        assert api.result(job["id"])["counts"]["stored"] == PAGE_ROWS + 200
        assert api.get(f"/v1/jobs/{job['id']}")["attempts"] == 2
        expected = sorted((str(number + 1), "weak") for number in range(PAGE_ROWS + 200))
        assert grades(api, path, batch_id=job["id"], limit=1000) == expected
