"""Timing beside a peer in the same run, peak memory, and one way to print a figure against its target."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

ROCKSENSE = [str(Path(sys.executable).with_name("rocksense"))]


def race(*contenders, repeats=5):
    """Best seconds of each callable. They take turns, after a warm-up, so that a busy moment hits them alike."""
    best = [float("inf")] * len(contenders)
    for turn in range(repeats + 1):
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            if turn:
                best[index] = min(best[index], time.perf_counter() - start)
    return best


def run(command, **options):
    subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL, **options)


def seconds_of(command, **options):
    start = time.perf_counter()
    run(command, **options)
    return time.perf_counter() - start


def peak_megabytes(command, **options):
    """The most resident memory that a command and its children held together, sampled every 10 ms."""
    peak = 0
    with psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL, **options) as process:
        while process.poll() is None:
            try:
                peak = max(peak, megabytes([process, *process.children(recursive=True)]))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak


@contextmanager
def sampling(measure, every_s):
    """Gives a list that gains what ``measure`` returns, at once and then at each interval."""
    samples, done = [measure()], threading.Event()

    def sample():
        while not done.wait(every_s):
            samples.append(measure())

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()


def megabytes(processes):
    return sum(each.memory_info().rss for each in processes) / 1e6


def report(work, value, unit, *, at_least=None, at_most=None, detail=""):
    """Print a row of a Markdown table: work, figure, target, whether it is met, and the raw times."""
    target, met = "", ""
    if at_least is not None:
        target, met = f"≥ {at_least:g} {unit}", "met" if value >= at_least else "MISSED"
    if at_most is not None:
        target, met = f"≤ {at_most:g} {unit}", "met" if value <= at_most else "MISSED"
    print(f"| {work} | {value:.3g} {unit} | {target} | {met} | {detail} |", flush=True)
