import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from rocksense.backend import keys
from rocksense.backend.database import Database
from rocksense.backend.tables import all_tables
from rocksense.errors import ConflictError, SetupError


def test_the_migrations_build_the_tables_that_the_code_uses(backend):
    with backend.database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), all_tables()) == []
    assert backend.database.is_current()


def test_a_database_from_a_newer_release_is_refused(backend):
    with backend.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer rocksense"):
        backend.database.migrate()


def test_keys_are_stored_hashed_and_stay_revoked(backend):
    secret = keys.new_secret()
    key = keys.add_key(backend.database, secret, "first", "admin")
    with backend.database.read() as session:
        assert secret not in str(session.execute(text("SELECT * FROM keys")).all())
    with pytest.raises(ConflictError, match="last admin key"):
        keys.revoke(backend.database, key.id)

    keys.add_key(backend.database, keys.new_secret(), "second", "admin")
    keys.revoke(backend.database, key.id)
    keys.add_key(backend.database, secret, "first", "admin")
    assert keys.identify(backend.database, keys.key_hash(secret)) is None


def test_postgres_is_told_to_notice_a_machine_that_vanishes_with_its_locks(postgres_url):
    database = Database(postgres_url)
    with database.engine.connect() as connection:
        connection.execute(text("SELECT 1"))
        connection.rollback()
    with database.read() as session:
        assert session.scalar(text("SHOW tcp_keepalives_idle")) == "20"
    database.engine.dispose()
