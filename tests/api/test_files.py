import hashlib
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from rocksense import RocksenseError
from rocksense.backend.storing import PART_BYTES


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def put_part(api, upload, number, part, checksum=None):
    return api.http.put(
        f"/v1/uploads/{upload['id']}/parts/{number}", params={"sha256": checksum or sha256(part)}, content=part
    )


def test_a_file_of_several_parts_comes_back_whole_under_its_own_name(api, upload):
    content, name = random.Random(1).randbytes(PART_BYTES + 5), '3号煤"; x=.wav'
    assert upload(name, content) == sha256(content)
    reply = api.request("GET", f"/v1/files/{sha256(content)}/content")
    assert reply.content == content
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''3%E5%8F%B7%E7%85%A4%22%3B%20x%3D.wav"


def test_the_same_bytes_twice_are_one_file(api, upload, tmp_path):
    (tmp_path / "second.bin").write_bytes(b"twice")
    assert upload("first.bin", b"twice") == upload("again.bin", b"twice") == api.upload(tmp_path / "second.bin")
    assert [file["name"] for file in api.items("/v1/files") if file["id"] == sha256(b"twice")] == ["first.bin"]


def test_an_empty_or_oversized_file_is_refused(api):
    empty = api.http.post("/v1/files", params={"name": "empty.wav"}, content=b"")
    assert (empty.status_code, empty.json()["detail"]) == (422, "empty.wav is empty.")
    assert api.http.post("/v1/uploads", json={"name": "a.wav", "bytes": 2**40}).status_code == 413
    assert len(api.post("/v1/uploads", {"name": "a.wav", "bytes": 100 * 10**9})["missing_parts"]) == 5961


def test_parts_are_checked_and_may_come_in_any_order(api):
    content = random.Random(2).randbytes(PART_BYTES + 9)
    first, last = content[:PART_BYTES], content[PART_BYTES:]
    upload = api.post("/v1/uploads", {"name": "parts.bin", "bytes": len(content)})
    path = f"/v1/uploads/{upload['id']}"

    assert put_part(api, upload, 1, last, sha256(b"other")).json()["code"] == "checksum_mismatch"
    assert put_part(api, upload, 0, last).json()["code"] == put_part(api, upload, 2, last).json()["code"] == "bad_part"
    assert put_part(api, upload, 1, last).status_code == put_part(api, upload, 1, last).status_code == 204
    assert api.get(path)["missing_parts"] == [0]
    assert api.http.post(f"{path}/complete").json()["code"] == "parts_missing"

    put_part(api, upload, 0, first)
    assert api.run(f"{path}/complete", None)["file_id"] == api.get(path)["file_id"] == sha256(content)
    assert put_part(api, upload, 1, b"123456789").json()["code"] == "upload_complete"
    assert api.request("GET", f"/v1/files/{sha256(content)}/content").content == content


def test_a_claimed_hash_is_not_taken_on_trust(api):
    upload = api.post("/v1/uploads", {"name": "liar.bin", "bytes": 4, "sha256": sha256(b"true")})
    put_part(api, upload, 0, b"fake")
    with pytest.raises(RocksenseError, match="does not match its SHA-256"):
        api.run(f"/v1/uploads/{upload['id']}/complete", None)
    assert api.http.get(f"/v1/files/{sha256(b'true')}").status_code == 404


def test_a_deleted_file_keeps_its_name_and_can_come_back(api, tmp_path):
    (tmp_path / "gone.bin").write_bytes(b"soon gone")
    path = f"/v1/files/{api.upload(tmp_path / 'gone.bin')}"
    api.request("DELETE", path)
    assert api.get(path)["deleted_at"] and api.get(path)["name"] == "gone.bin"
    assert api.http.get(f"{path}/content").json()["code"] == "file_deleted"
    api.upload(tmp_path / "gone.bin")
    assert api.request("GET", f"{path}/content").content == b"soon gone"


@pytest.fixture
def specimen(upload):
    recording, load_log = upload("a.wav", b"sound"), upload("a.csv", b"load")
    return {"name": "aD8-1", "recording": {"file_ids": [recording]}, "load_log": {"file_id": load_log}}


def test_an_idempotency_key_makes_a_retry_safe(api, specimen):
    def create(body):
        return api.http.post("/v1/specimens", json=body, headers={"Idempotency-Key": "the first specimen"})

    assert create(specimen).json() == create(specimen).json()
    assert create({**specimen, "name": "another"}).json()["code"] == "idempotency_key_reused"


def test_specimens_are_edited_paged_and_deleted(api, specimen):
    made = [api.post("/v1/specimens", specimen)["id"] for _ in range(5)]
    assert [each["id"] for each in api.items("/v1/specimens", limit=2)][:5] == made[::-1]
    path = f"/v1/specimens/{made[0]}"
    api.request("PUT", path, json={**specimen, "clock_offset_s": 1.5})
    assert api.get(path)["clock_offset_s"] == 1.5
    api.request("DELETE", path)
    assert api.http.get(path).status_code == 404


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [({"load_log": {"file_id": "0" * 64}}, 404, "Upload it first"), ({"clock_ofset_s": 1}, 422, "clock_ofset_s")],
)
def test_a_bad_specimen_is_refused_with_the_cause(api, specimen, change, status, cause):
    reply = api.http.post("/v1/specimens", json={**specimen, **change})
    assert reply.status_code == status and cause in reply.json()["detail"]


def test_the_upload_command(server, cli, tmp_path):
    (tmp_path / "cli.bin").write_bytes(b"from the command line")
    sent = cli("upload", tmp_path / "cli.bin", "--url", server.url, "--key", server.key, "--json").json
    assert sent == {"files": [{"name": "cli.bin", "bytes": 21, "id": sha256(b"from the command line")}]}
    assert "unknown or revoked" in cli("upload", tmp_path / "cli.bin", "--url", server.url, "--key", "wrong").err


def test_one_file_sent_by_several_at_once_is_one_file(api, tmp_path):
    content = random.Random(3).randbytes(PART_BYTES + 1)
    (tmp_path / "together.bin").write_bytes(content)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(api.upload, [tmp_path / "together.bin"] * 4)) == {sha256(content)}
