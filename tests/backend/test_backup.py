import pytest

from rocksense import InputError
from rocksense.backend import keys, storing
from rocksense.backend.backup import back_up, restore
from rocksense.backend.database import new_id
from rocksense.backend.runtime import open_folder
from rocksense.backend.settings import Settings
from rocksense.backend.tables.core import PartRow


@pytest.mark.parametrize(("damage", "cause"), [("changed", "does not match its hash"), ("lost", "lacks 1 objects")])
def test_a_damaged_backup_restores_nothing_and_a_good_one_then_can(backend, tmp_path, cli, damage, cause):
    upload = storing.begin_upload(backend, new_id(), "a.bin", 4, None)
    sha256 = storing.store_part(backend, upload, 0, b"good")
    storing.finish_upload(backend, upload.id, sha256, 4, [sha256])
    back_up(backend, tmp_path / "backup")
    command = ("restore", tmp_path / "backup", "--data-dir", tmp_path / "restored")

    (part,) = (tmp_path / "backup").glob("store/files/*/*")
    part.unlink()
    if damage == "changed":
        part.write_bytes(b"rot!")
    assert cause in cli(*command).err
    part.write_bytes(b"good")
    assert cli(*command).code == 0


def test_a_backup_replaces_nothing_and_needs_a_server(backend, tmp_path, cli):
    assert "exists already" in cli("backup", tmp_path, "--data-dir", tmp_path / "data").err
    assert "no backup or data folder" in cli("backup", tmp_path / "new", "--data-dir", tmp_path / "typo").err


def test_a_revoked_first_key_stays_revoked_on_servers_that_were_given_it_again(backend, tmp_path):
    first = keys.add_key(backend.database, "the first key", "admin", "admin")
    keys.add_key(backend.database, "the second key", "admin", "admin")
    keys.revoke(backend.database, first.id)
    back_up(backend, tmp_path / "backup")
    target = open_folder(tmp_path / "new", Settings())
    keys.add_key(target.database, "the first key", "admin", "admin")
    restore(tmp_path / "backup", target)
    assert keys.identify(target.database, keys.key_hash("the first key")) is None
    assert keys.identify(target.database, keys.key_hash("the second key"))


def test_a_backup_that_would_lack_an_unfinished_uploads_part_is_refused(backend, tmp_path):
    upload = storing.begin_upload(backend, new_id(), "a.bin", 4, None)
    with backend.database.write() as session:
        session.add(PartRow(upload_id=upload.id, number=0, sha256="0" * 64))
    with pytest.raises(InputError, match="lacks 1 objects"):
        back_up(backend, tmp_path / "backup")
    assert not list(tmp_path.glob("backup*"))
