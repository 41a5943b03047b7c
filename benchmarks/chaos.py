"""200 mixed jobs while the suite's parts are killed. CI runs a short form of this."""

import tempfile
import time
from pathlib import Path

from benchmarks.harness import report
from deploy import local
from deploy.chaos import disturb

JOBS = 200

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        local.embedded(Path(scratch)) as undisturbed,
        local.Suite(Path(scratch)) as suite,
    ):
        start = time.perf_counter()
        unfinished = disturb(suite.start(), undisturbed, Path(scratch), JOBS)
        kills = ", ".join(f"{victim} {count}" for victim, count in unfinished.items())
        detail = f"unfinished at each kill: {kills}; {time.perf_counter() - start:.0f} s in all"
        report("Jobs with one result, equal to an undisturbed run's", JOBS, "jobs", at_least=JOBS, detail=detail)
