"""The failure probability of a live signal, and its alarms."""

from rocksense.errors import LimitError
from rocksense.formats.model_file import Arrays
from rocksense.formats.recordings.stream_file import Layout
from rocksense.science.failure.scorer import Scored
from rocksense.science.failure.settings import AlarmSettings
from rocksense.science.failure.windows import DEAF, FAULTS, Meter, Windows
from rocksense.science.recording import ContinuousRecording, TriggeredRecording
from rocksense.workflows.failure.measuring import MAX_WINDOW_SAMPLES, Signal
from rocksense.workflows.failure.model import FailureModel
from rocksense.workflows.failure.prediction import model_notes, window_answers
from rocksense.workflows.failure.results import Alarm
from rocksense.workflows.live.monitor import Monitor
from rocksense.workflows.live.results import About, Answer


class FailureMonitor(Monitor):
    def __init__(
        self, model: FailureModel, layout: Layout, alarms: AlarmSettings | None = None, name: str = "The stream"
    ) -> None:
        super().__init__(layout)
        model.require(Signal.of(layout.recording(b"", name)), name)
        if model.measure.window * len(layout.channels) > MAX_WINDOW_SAMPLES:
            raise LimitError(f"A window of all channels may hold {MAX_WINDOW_SAMPLES:,} samples.")
        self._model, self._alarms = model, alarms
        self._meter = Meter(model.measure.cepstrum, layout.sample_rate_hz, layout.channels)
        self._scorer = model.scorer(len(layout.channels), alarms)

    def about(self) -> About:
        return About(
            model=self._model.file.summary(),
            simulated=self.layout.simulated or self._model.file.manifest["simulated"],
            notes=model_notes(self._model),
            threshold=self._scorer.predictor.threshold,
            persistence=self._scorer.predictor.persistence,
            positive_label=None,
            other_label=None,
        )

    def _arrays(self) -> Arrays:
        return self._scorer.state

    def _restore(self, arrays: Arrays) -> None:
        self._scorer = self._model.scorer(len(self.layout.channels), self._alarms, arrays)

    def _take_samples(self, content: bytes, sound: ContinuousRecording, answer: Answer) -> None:
        window = self._model.measure.window
        window_bytes = window * self.layout.frame_bytes
        if self.memory.held_bytes + len(content) >= window_bytes:
            content = self._release(content)
            before = self.memory.segment_samples // window
            self._score(
                self._meter.continuous(self.layout.samples(content), window, self.memory.segment_s, before), answer
            )
            content = content[len(content) // window_bytes * window_bytes :]
        self._hold(content)

    def _take_hits(self, content: bytes, hits: TriggeredRecording, answer: Answer) -> None:
        if len(hits.time_s):
            self._score(self._meter.triggered(hits.waveforms(0, len(hits.time_s)), hits.time_s, hits.channel), answer)
        elif not self.memory.hits:
            self.memory.signal = "safe"

    def _break_off(self, answer: Answer) -> None:
        self._held, self.memory.held_bytes = [], 0

    def _score(self, windows: Windows, answer: Answer) -> None:
        scored, memory = self._scorer.feed(windows), self.memory
        answer["windows"] = window_answers(scored)
        self._follow_runs(scored, answer)
        latest = answer["windows"][-1]
        memory.probability, memory.flags = latest["probability"], latest["flags"]
        if latest["state"] == "unknown":
            memory.signal = "no_data" if scored.faults[-1] & DEAF else "warning"
        else:
            memory.signal = latest["state"]

    def _follow_runs(self, scored: Scored, answer: Answer) -> None:
        """A run may span any number of blocks, so only its sum is kept."""
        predictor, run = self._scorer.predictor, self.memory.run
        for window, length in zip(answer["windows"], scored.run.tolist(), strict=True):
            if not length:
                continue
            end_s = window["time_s"] + predictor.window_s
            if run is None or length == 1:
                run = Alarm(time_s=end_s, start_s=window["time_s"], end_s=end_s, highest_probability=0.0, flags=[])
            run["end_s"] = end_s
            run["highest_probability"] = max(run["highest_probability"], window["probability"])
            run["flags"] = sorted({*run["flags"], *window["flags"]}, key=FAULTS.__getitem__)
            if length == predictor.persistence:
                run["time_s"] = end_s
                answer["alarms"].append(run)
            elif length > predictor.persistence and not answer["alarms"]:
                answer["continued"] = run
        self.memory.run = run and run.copy()
