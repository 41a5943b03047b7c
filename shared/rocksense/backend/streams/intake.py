"""The door for blocks: it puts those that overtake each other back in order, and slows a sender that is too fast."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator

from starlette.concurrency import run_in_threadpool

from rocksense.backend.problems import BusyError
from rocksense.backend.runtime import Backend
from rocksense.backend.streams.ledger import EarlyError, Ledger
from rocksense.workflows.live.monitor import Block

MAX_IN_FLIGHT = 4
_MAX_IN_FLIGHT_OF_ALL = 32
#: How long a block waits for an earlier one, perhaps at another replica, before that one is a gap.
_PATIENCE_S = 0.3
#: How long a block that was told to slow down is still expected.
_OWED_S = 5.0
#: A link that drops without a word leaves a body unfinished for ever, and the later blocks would wait behind it.
_SILENT_BODY_S = 2.0


class Intake:
    """It lives on the event loop, and so needs no lock."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._in_flight: defaultdict[str, list[int]] = defaultdict(list)
        self._owed: dict[tuple[str, int], float] = {}

    def _slow_down(self, stream_id: str, number: int) -> BusyError:
        moment = time.monotonic()
        self._owed.pop((stream_id, number), None)
        self._owed[stream_id, number] = moment + _OWED_S
        while self._owed[oldest := next(iter(self._owed))] < moment:
            del self._owed[oldest]
        return BusyError(
            f"Blocks are coming faster than they are scored. Send block {number} again, and wait for each answer.",
            code="slow_down",
        )

    def _owes_before(self, stream_id: str, number: int) -> bool:
        moment = time.monotonic()
        return any(key[0] == stream_id and key[1] < number and until > moment for key, until in self._owed.items())

    async def _receive(self, stream_id: str, number: int, body: AsyncIterator[bytes]) -> bytes:
        chunks = []
        try:
            async with asyncio.timeout(_SILENT_BODY_S) as patience:
                async for chunk in body:
                    chunks.append(chunk)
                    patience.reschedule(asyncio.get_running_loop().time() + _SILENT_BODY_S)
        except TimeoutError:
            raise self._slow_down(stream_id, number) from None
        return b"".join(chunks)

    async def take(
        self, backend: Backend, stream_id: str, number: int, start_s: float | None, body: AsyncIterator[bytes]
    ) -> bytes:
        others = self._in_flight.get(stream_id, [])
        crowded = sum(map(len, self._in_flight.values())) >= _MAX_IN_FLIGHT_OF_ALL
        if crowded or (len(others) >= MAX_IN_FLIGHT and number >= min(others)):
            raise self._slow_down(stream_id, number)
        flying = self._in_flight[stream_id]
        flying.append(number)
        self._owed.pop((stream_id, number), None)
        try:
            block = Block(number, await self._receive(stream_id, number, body), start_s)
            arrived = alone_since = time.monotonic()
            while True:
                if min(flying) < number:
                    alone_since = time.monotonic()
                    if alone_since - arrived > _OWED_S:
                        raise self._slow_down(stream_id, number)
                else:
                    waited = time.monotonic() - alone_since > _PATIENCE_S
                    may_skip = waited and not self._owes_before(stream_id, number)
                    try:
                        return await run_in_threadpool(self._ledger.take, backend, stream_id, block, may_skip=may_skip)
                    except EarlyError:
                        if waited:
                            raise self._slow_down(stream_id, number) from None
                await asyncio.sleep(0.01)
        finally:
            flying.remove(number)
            if not flying:
                del self._in_flight[stream_id]
