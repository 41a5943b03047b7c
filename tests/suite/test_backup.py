from deploy import local
from rocksense import failure


def fill(client, folder):
    """A specimen, a model and a result."""
    failure.write_examples(folder, seed=5, count=1, duration_s=2)
    recording = {"file_ids": [client.upload(folder / "simulated-1.wav")]}
    log = {"file_id": client.upload(folder / "simulated-1.csv")}
    client.post("/v1/specimens", {"name": "试样 1", "recording": recording, "load_log": log})
    client.run("/v1/failure/features", {"recording": recording})
    client.run("/v1/liability/trainings", {"settings": {"seed": 5, "repeats": 1}})


def holdings(client):
    held = {kind: list(client.items(f"/v1/{kind}")) for kind in ("files", "specimens", "models")}
    held["jobs"] = list(client.items("/v1/jobs", status="succeeded"))
    contents = {"files": "content", "models": "file", "jobs": "result"}
    paths = [f"/v1/{kind}/{each['id']}/{last}" for kind, last in contents.items() for each in held[kind]]
    assert all(held.values())
    return held, [client.request("GET", path).content for path in paths]


def test_an_embedded_folder_moves_into_empty_servers_and_their_backup_gives_it_back(tmp_path, cli):
    with local.embedded(tmp_path) as lab, lab.client() as client:
        fill(client, tmp_path / "inputs")
        original = holdings(client)

    with local.Suite(tmp_path) as mine:
        mine.start(["gateway", "ingest", "trainer"])
        restored = mine.run("restore", tmp_path / "data")
        assert restored.returncode == 0, restored.stderr
        with mine.client(lab.key) as client:
            assert holdings(client) == original
            assert "Restore only into empty servers" in mine.run("restore", tmp_path / "data").stderr
            (tmp_path / "new.bin").write_bytes(b"new rows are numbered after the restored ones")
            client.upload(tmp_path / "new.bin")
            grown = holdings(client)
        assert mine.run("backup", tmp_path / "backup").returncode == 0

    (tmp_path / "again").mkdir()
    assert cli("restore", tmp_path / "backup", "--data-dir", tmp_path / "again" / "data").code == 0
    with local.embedded(tmp_path / "again") as again, again.client(mine.key) as client:
        assert holdings(client) == grown
