"""The embedded server's dispatcher: a thread a queue, straight over the jobs table."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import select

from rocksense.backend.jobs.run import JobKind
from rocksense.backend.jobs.sweeper import take_back
from rocksense.backend.jobs.worker import execute
from rocksense.backend.runtime import Backend
from rocksense.backend.tables.core import JobRow

log = logging.getLogger(__name__)
_GRACE_S = 10


class LocalDispatcher:
    def __init__(self) -> None:
        self._bells: defaultdict[str, threading.Event] = defaultdict(threading.Event)

    def send(self, jobs: Sequence[tuple[str, str]]) -> None:
        for _, queue in jobs:
            self._bells[queue].set()

    @contextmanager
    def working(self, backend: Backend, kinds: Sequence[JobKind[Any]]) -> Iterator[None]:
        """Run jobs until the block ends. The caller holds the data folder, so any job marked running is an orphan."""
        take_back(backend)
        by_name, stopping = {kind.name: kind for kind in kinds}, threading.Event()

        def work(queue: str, bell: threading.Event) -> None:
            oldest = select(JobRow.id).where(JobRow.status == "queued", JobRow.queue == queue).order_by(JobRow.seq)
            while not stopping.is_set():
                bell.clear()
                try:
                    with backend.database.read() as session:
                        job_id = session.scalar(oldest.limit(1))
                    if job_id is not None:
                        execute(backend, by_name, job_id, stopping.is_set)
                        continue
                except Exception:
                    log.exception("The worker of queue %s met a fault", queue)
                if not stopping.is_set():
                    bell.wait()

        threads = [
            threading.Thread(target=work, args=(queue, self._bells[queue]), daemon=True, name=queue)
            for queue in {queue for kind in kinds for queue in kind.queues}
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stopping.set()
            for bell in self._bells.values():
                bell.set()
            deadline = time.monotonic() + _GRACE_S
            for thread in threads:
                thread.join(max(0.0, deadline - time.monotonic()))
