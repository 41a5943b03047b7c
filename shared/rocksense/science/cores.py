"""How many threads a computation may use."""

import os

from rocksense.errors import SetupError


def available_cores() -> int:
    """``ROCKSENSE_THREADS`` if set, or else the cores that this process may run on."""
    if threads := os.environ.get("ROCKSENSE_THREADS", "").strip():
        if not threads.isdecimal():
            raise SetupError(f"ROCKSENSE_THREADS must be a whole number, not {threads!r}.", code="bad_setting")
        return max(1, int(threads))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
