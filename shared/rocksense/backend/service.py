"""What a service consists of: routes, kinds of job, and chores."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from fastapi import APIRouter

from rocksense.backend.jobs.run import JobKind
from rocksense.backend.runtime import Backend
from rocksense.errors import UnavailableError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Chore:
    """Work done at start and then every so often, by every replica, so it must be safe to do twice at once."""

    work: Callable[[Backend], None]
    every_s: float


@dataclass(frozen=True)
class Service:
    name: str
    routers: tuple[APIRouter, ...]
    jobs: tuple[JobKind[Any], ...]
    chores: tuple[Chore, ...]

    @classmethod
    def of(cls, name: str, *modules: ModuleType) -> "Service":
        """Gather the routers, job kinds and chores that stand at the top level of these modules."""
        members = {id(each): each for module in modules for each in vars(module).values()}.values()

        def gather(kind: type) -> tuple[Any, ...]:
            return tuple(each for each in members if isinstance(each, kind))

        return cls(name, gather(APIRouter), gather(JobKind), gather(Chore))

    @property
    def queues(self) -> list[str]:
        return list(dict.fromkeys(queue for kind in self.jobs for queue in kind.queues))


def load_service(name: str) -> Service:
    """A process loads only the services that it runs."""
    service: Service = import_module(f"rocksense.services.{name}.service").SERVICE
    return service


@contextmanager
def doing_chores(backend: Backend, chores: Sequence[Chore]) -> Iterator[None]:
    """Each chore has its own thread, so that a slow one delays no other."""
    stop = threading.Event()

    def repeat(chore: Chore) -> None:
        while not stop.is_set():
            try:
                chore.work(backend)
            except UnavailableError as error:
                log.warning("A chore must wait: %s", error)
            except Exception:
                log.exception("A chore failed")
            stop.wait(chore.every_s)

    for chore in chores:
        threading.Thread(target=repeat, args=(chore,), daemon=True, name="chore").start()
    try:
        yield
    finally:
        stop.set()
