from dataclasses import replace

import pytest

from rocksense.backend.database import Database
from rocksense.backend.runtime import open_folder
from rocksense.backend.settings import Settings
from rocksense.errors import UnavailableError


class Mailbox:
    """A dispatcher whose messages the test delivers by hand."""

    def __init__(self):
        self.messages, self.down = [], False

    def send(self, jobs):
        if self.down:
            raise UnavailableError("The broker is down.")
        self.messages += jobs


@pytest.fixture(params=["sqlite", "postgres"])
def backend(request, tmp_path):
    backend = replace(open_folder(tmp_path / "data", Settings(max_attempts=2, max_queued_jobs=5)), dispatcher=Mailbox())
    if request.param == "postgres":
        backend.database.engine.dispose()
        backend = replace(backend, database=Database(request.getfixturevalue("postgres_url")))
        backend.database.migrate()
    yield backend
    backend.database.engine.dispose()
