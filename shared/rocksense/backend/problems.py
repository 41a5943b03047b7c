"""How an error is put to a client, in a reply or in a failed job."""

import re

from rocksense.errors import RocksenseError


class BusyError(RocksenseError):
    """More than a stated rate or backlog allows; the same request may work later."""

    code = "too_many_requests"


def detail_of(error: Exception) -> str:
    """The message, with each CLI option respelt as the request's field: `--gain-db` is `gain_db`."""
    return re.sub(r"`--([a-z][a-z0-9-]*)", lambda option: "`" + option[1].replace("-", "_"), str(error))
