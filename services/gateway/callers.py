"""Who is calling, and whether too often."""

import time
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool

from rocksense.backend.keys import Caller, identify, key_hash
from rocksense.backend.problems import BusyError
from rocksense.backend.runtime import Backend

#: A key revoked through another replica of the gateway works here for at most this long.
_TRUSTED_S = 1.0
_BURST_S = 5


@dataclass
class _Allowance:
    """A token bucket."""

    requests: float
    at: float = field(default_factory=time.monotonic)


class Callers:
    def __init__(self, backend: Backend) -> None:
        self._database, self._rate = backend.database, backend.settings.requests_per_s
        self._trusted: dict[str, tuple[Caller, float]] = {}
        self._allowances: dict[str, _Allowance] = {}

    async def identify(self, secret: str) -> Caller | None:
        sha256, asked_at, trusted = key_hash(secret), time.monotonic(), self._trusted
        if (known := trusted.get(sha256)) and asked_at < known[1]:
            return known[0]
        if caller := await run_in_threadpool(identify, self._database, sha256):
            trusted[sha256] = (caller, asked_at + _TRUSTED_S)
        return caller

    def forget(self) -> None:
        """Check every key afresh. A look-up still under way writes to the old table, and so is forgotten too."""
        self._trusted = {}

    def spend(self, caller: Caller) -> None:
        burst, moment = max(1.0, self._rate * _BURST_S), time.monotonic()
        allowance = self._allowances.setdefault(caller.key_id, _Allowance(burst, moment))
        allowance.requests = min(burst, allowance.requests + (moment - allowance.at) * self._rate)
        allowance.at = moment
        if allowance.requests < 1:
            raise BusyError(f"A key may make {self._rate:g} requests a second.")
        allowance.requests -= 1
