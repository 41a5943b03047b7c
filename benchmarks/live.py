"""16 channels at 1 MHz for five minutes, sent in real time to each server, with a watcher on the stream.

It needs 20 GB of free disk. `--quick` sends 10 s; `--embedded` and `--suite` choose one server; `--block-ms N` sets
the length of a block, and `--watchers N` adds watchers that never read.
"""

import argparse
import gc
import socket
import tempfile
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import megabytes, report, sampling
from deploy import local
from rocksense import failure, open_recording
from rocksense.backend.streams.sender import Sender
from rocksense.workflows.live.feeds import layout_of
from rocksense.workflows.live.monitor import Block

CHANNELS, RATE_HZ = 16, 1_000_000


def prepare(folder, block_ms):
    """A model, a layout, and blocks to send round and round: a test that the model has not seen, on every channel."""
    model, _ = failure.train(failure.write_examples(folder / "training", count=4, duration_s=4))
    failure.write_examples(folder / "test", seed=1, count=1, duration_s=5)
    sound = open_recording(folder / "test/simulated-1.wav")
    mono, length = sound.read(0, sound.samples), round(block_ms * RATE_HZ / 1e3)
    samples = np.column_stack([np.roll(mono, 1009 * channel) for channel in range(CHANNELS)])
    channels = tuple(replace(sound.channels[0], name=str(number + 1)) for number in range(CHANNELS))
    blocks = [samples[start : start + length].tobytes() for start in range(0, len(samples) - length + 1, length)]
    return model, replace(layout_of(sound), channels=channels), blocks


def watch(server, path, heard):
    with server.client() as client, client.http.stream("GET", f"{path}/events") as reply:
        heard.extend(time.perf_counter() for line in reply.iter_lines() if line == "event: block")


def measure(name, server, watched, inputs, options):
    (model, layout, blocks), block_s, judged = inputs, options.block_ms / 1e3, name == "Embedded"
    with server.client() as client, ExitStack() as stack:
        client.request("POST", "/v1/models", content=model.content)
        sender, heard, times = Sender(client, "failure", model.id), [], []
        sender.open(layout, "benchmark")
        path = f"/v1/failure/streams/{sender.stream_id}"
        watcher = threading.Thread(target=watch, args=(server, path, heard))
        watcher.start()
        for _ in range(options.watchers):
            stuck = stack.enter_context(socket.create_connection(("127.0.0.1", client.http.base_url.port)))
            stuck.sendall(
                f"GET {path}/events HTTP/1.1\r\nHost: b\r\nAuthorization: Bearer {server.key}\r\n\r\n".encode()
            )
        gc.freeze()
        processes = [server.processes[each] for each in watched]
        cpu_s = -sum(sum(each.popen.cpu_times()[:2]) for each in processes)
        family = [each for process in processes for each in process.family()]
        with sampling(lambda: megabytes(family), 0.5) as sizes:
            started = time.perf_counter()
            for number in range(round((10 if options.quick else 300) / block_s)):
                due = started + (number + 1) * block_s
                time.sleep(max(0, due - time.perf_counter()))
                sent = time.perf_counter()
                sender.feed(Block(number, blocks[number % len(blocks)]))
                times.append((due, sent, time.perf_counter()))
        cpu_s += sum(sum(each.popen.cpu_times()[:2]) for each in processes)
        while client.get(path)["signal"] != "no_data":
            time.sleep(0.02)
        stalled_s, closed = time.perf_counter() - times[-1][2], time.perf_counter()
        client.result(client.post(f"{path}/close")["stream"]["job_id"])
        saving_s = time.perf_counter() - closed
        watcher.join()

    due, sent, answered = np.array(times).T
    spans = {
        "block sent to answer": answered - sent,
        "block recorded to answer, backlog included": answered - due,
        "block sent to watcher": np.array(heard[: len(sent)]) - sent,
    }
    for work, seconds in spans.items():
        median, p99, worst = 1e3 * np.quantile(seconds, [0.5, 0.99, 1])
        detail = f"median {median:.0f} ms, worst {worst:.0f} ms, {len(sent):,} blocks of {options.block_ms:g} ms"
        target = 100 if judged and work == "block sent to answer" else None
        report(f"{name}: {work}, 99th percentile", p99, "ms", at_most=target, detail=detail)
    # A server that falls behind can still answer each block quickly.
    behind_ms = 1e3 * np.median((sent - due)[-len(sent) // 10 :])
    report(f"{name}: behind real time at the end", behind_ms, "ms", at_most=100 if judged else None)
    early, late = (np.median(part) for part in np.array_split(sizes, 5)[1::3])
    detail = f"second fifth {early:.0f} MB, last fifth {late:.0f} MB, peak {max(sizes):.0f} MB"
    report(f"{name}: memory growth", late - early, "MB", at_most=20, detail=detail)
    report(f"{name}: processor time a block", 1e3 * cpu_s / len(sent), "ms")
    report(f"{name}: last block to no data", stalled_s, "s", at_most=2)
    report(f"{name}: close to recording", saving_s, "s", detail=f"{len(sent) * len(blocks[0]) / 1e9:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--quick", "--embedded", "--suite"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--block-ms", type=float, default=40)
    parser.add_argument("--watchers", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        inputs = prepare(Path(scratch), options.block_ms)
    if not options.suite:
        with tempfile.TemporaryDirectory() as scratch, local.embedded(Path(scratch)) as server:
            measure("Embedded", server, ["embedded"], inputs, options)
    if not options.embedded:
        with tempfile.TemporaryDirectory() as scratch, local.Suite(Path(scratch)) as suite:
            measure("Suite", suite.start(["gateway", "trainer", "failure"]), ["gateway", "failure"], inputs, options)


if __name__ == "__main__":
    main()
