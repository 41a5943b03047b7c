"""What the terminal shows while a feed is watched, and what the keyboard does."""

import os
import shutil
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import typer

from rocksense.cli.output import print_table, say
from rocksense.workflows.live.results import Answer, Watch
from rocksense.workflows.live.watching import Console

_COLOURS = {"safe": "green", "listening": "green", "warning": "yellow", "alarm": "red", "no_data": "magenta"}
_REDRAW_S, _LOG_S = 0.1, 1.0


def _status(console: Console) -> str:
    words, latest = [console.state.replace("_", " ").upper().ljust(9)], console.latest
    if latest is None or console.about is None:
        return f"{words[0]}  waiting for the first samples"
    words.append(f"{latest['end_s']:9.2f} s")
    if console.stalled:
        return "  ".join([*words, f"nothing has come for {time.monotonic() - console.heard_at:.0f} s"])
    if latest["probability"] is not None:
        words.append(f"probability {latest['probability']:.3f}")
    if latest["running_share"] is not None:
        words.append(f"{console.about['other_label']} {latest['running_share']:.0%}")
    words.append(f"delay {1e3 * console.delay_s:,.0f} ms")
    return "  ".join([*words, *(flag.replace("_", " ") for flag in latest["flags"])])


def _news(answer: Answer) -> Iterator[str]:
    if gap := answer["gap"]:
        yield f"Gap from {gap['start_s']:.3f} s to {gap['end_s']:.3f} s"
    for alarm in answer["alarms"]:
        yield f"Alarm raised at {alarm['time_s']:.3f} s, with probability {alarm['highest_probability']:.3f}"
    for event in answer["events"]:
        doubt = ", unfamiliar" if event["unfamiliar"] else ", uncertain" if event["uncertain"] else ""
        yield f"Event at {event['time_s']:.3f} s: {event['label']} (probability {event['probability']:.3f}{doubt})"


class _Screen:
    """A terminal gets one line that is redrawn. A log gets a line each second, and at each change of state."""

    def __init__(self, console: Console, err: bool) -> None:
        self._console, self._err, self._lock = console, err, threading.Lock()
        self.is_terminal = (sys.stderr if err else sys.stdout).isatty()
        self._shown: tuple[str, bool] | None = None
        self._shown_at = 0.0

    def wipe(self) -> None:
        if self.is_terminal:
            typer.echo(f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r", nl=False, err=self._err)

    def show(self, answer: Answer | None = None) -> None:
        with self._lock:
            for line in (news := list(_news(answer)) if answer else []):
                self.wipe()
                say(line, err=self._err)
            state, waited_s = (self._console.state, self._console.stalled), time.monotonic() - self._shown_at
            redraw = self.is_terminal and (news or waited_s >= _REDRAW_S / 2)
            if not (redraw or state != self._shown or waited_s >= _LOG_S):
                return
            self._shown, self._shown_at, text = state, time.monotonic(), _status(self._console)
            if self.is_terminal:
                width = shutil.get_terminal_size().columns - 1
                text = "".join(filter(str.isprintable, text))[:width].ljust(width)
                bell = "\a" if answer and answer["alarms"] else ""
                typer.secho(f"\r{bell}{text}", fg=_COLOURS[state[0]], bold=True, nl=False, err=self._err)
            else:
                say(text, err=self._err)


def _read_keys(console: Console) -> None:
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 1024):
            console.acknowledge.set()


@contextmanager
def attending(*, keyboard: bool, err: bool) -> Iterator[Console]:
    """The screen has its own thread, so that it says "no data" whatever the feed or the server is waiting for."""
    console, done = Console(), threading.Event()
    screen = _Screen(console, err)
    console.on_answer = screen.show

    def redraw() -> None:
        while not done.wait(_REDRAW_S):
            screen.show()

    def stop(*_: object) -> None:
        if console.stop.is_set():
            raise KeyboardInterrupt
        console.stop.set()

    with ExitStack() as stack:
        for each in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, each, signal.signal(each, stop))
        if keyboard and screen.is_terminal and sys.stdin.isatty():
            if hasattr(signal, "SIGTTIN"):  # In the background, reading the keyboard would suspend the watch.
                signal.signal(signal.SIGTTIN, signal.SIG_IGN)
            threading.Thread(target=_read_keys, args=(console,), daemon=True).start()
        drawing = threading.Thread(target=redraw)
        drawing.start()
        try:
            yield console
        finally:
            done.set()
            drawing.join()
            screen.wipe()


def show_watch(result: Watch) -> None:
    if result["result"] == "crack.watch":
        labels = Counter(event["label"] for event in result["events"])
        say(f"{len(result['events']):,} events" + "".join(f", {count:,} {label}" for label, count in labels.items()))
    else:
        flagged = sum(bool(window["flags"]) for window in result["windows"])
        say(f"Windows scored: {len(result['windows']):,}. Flagged: {flagged:,}. Alarms: {len(result['alarms']):,}.")
    if result["alarms"]:
        rows = ([a["time_s"], a["start_s"], a["end_s"], a["highest_probability"]] for a in result["alarms"])
        print_table(["Raised (s)", "From (s)", "To (s)", "Highest probability"], rows)
    if result["stream_id"]:
        say(f"The server keeps the recording of stream {result['stream_id']}.")
