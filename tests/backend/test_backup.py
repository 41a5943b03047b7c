import pytest

from rocksense.backend import storing
from rocksense.backend.backup import back_up
from rocksense.backend.database import new_id


@pytest.mark.parametrize(("damage", "cause"), [("changed", "does not match its hash"), ("lost", "lacks 1 objects")])
def test_a_damaged_backup_restores_nothing_and_a_good_one_then_can(backend, tmp_path, cli, damage, cause):
    upload = storing.begin_upload(backend, new_id(), "a.bin", 4, None)
    sha256 = storing.store_part(backend, upload, 0, b"good")
    storing.finish_upload(backend, upload.id, sha256, 4, [sha256])
    back_up(backend, tmp_path / "backup")
    restore = ("restore", tmp_path / "backup", "--data-dir", tmp_path / "restored")

    (part,) = (tmp_path / "backup").glob("store/files/*/*")
    part.unlink()
    if damage == "changed":
        part.write_bytes(b"rot!")
    assert cause in cli(*restore).err
    part.write_bytes(b"good")
    assert cli(*restore).code == 0


def test_a_backup_replaces_nothing_and_needs_a_server(backend, tmp_path, cli):
    assert "exists already" in cli("backup", tmp_path, "--data-dir", tmp_path / "data").err
    assert "no backup or data folder" in cli("backup", tmp_path / "new", "--data-dir", tmp_path / "typo").err
