"""The type of each crack in a live sound, and the running share of shear."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from rocksense.formats.model_file import Arrays
from rocksense.formats.recordings.stream_file import HIT, Layout
from rocksense.science.crack.clips import Clip, Levels, best_hit, cut_hit, group_hits
from rocksense.science.crack.detection import EventDetector
from rocksense.science.crack.shares import running_share
from rocksense.science.quality import FRAME
from rocksense.science.recording import ContinuousRecording, TriggeredRecording
from rocksense.workflows.crack.extractions import at_rate
from rocksense.workflows.crack.model import CrackModel
from rocksense.workflows.crack.story import counted
from rocksense.workflows.live.monitor import Monitor
from rocksense.workflows.live.results import About, Answer, LiveEvent
from rocksense.workflows.live.settings import ListenSettings

_CLIPS_AT_ONCE = 64
_SIMULATED = "The model was trained on simulated sounds, and says nothing of real rock."


class CrackMonitor(Monitor):
    def __init__(
        self, model: CrackModel, layout: Layout, settings: ListenSettings | None = None, name: str = "The stream"
    ) -> None:
        super().__init__(layout)
        at_rate(layout.recording(b"", name), model.recipe)
        self._model, self._settings = model, settings or ListenSettings()
        self._detector = self._new_detector()

    def _new_detector(self) -> EventDetector:
        levels = Levels.of(self.layout.channels, integers=self.layout.dtype.kind == "i")
        return EventDetector(self._model.recipe, levels, self._settings.margin_db)

    def about(self) -> About:
        simulated = self._model.file.manifest["simulated"]
        return About(
            model=self._model.file.summary(),
            simulated=simulated or self.layout.simulated,
            notes=[_SIMULATED] if simulated else [],
            threshold=None,
            persistence=None,
            positive_label=self._model.positive_label,
            other_label=self._model.other_label,
        )

    def _arrays(self) -> Arrays:
        return self._detector.state()

    def _restore(self, arrays: Arrays) -> None:
        self._detector.restore(arrays)

    def _time_of(self, sample: int) -> float:
        return self.memory.segment_s + sample / self.layout.sample_rate_hz

    def _take_samples(self, content: bytes, sound: ContinuousRecording, answer: Answer) -> None:
        values, memory = sound.values(0, sound.samples), self.memory
        self._judge(self._detector.feed(values), self._time_of, answer)
        # A short block of a live channel can hold one value by chance, so it leaves the verdict as it was.
        if any((column == column[0]).all() for column in values.T):
            if len(values) >= FRAME or memory.signal == "no_data":
                memory.signal, memory.flags = "no_data", ["dead_channel"]
        else:
            memory.signal, memory.flags = "listening", []

    def _take_hits(self, content: bytes, hits: TriggeredRecording, answer: Answer) -> None:
        self.memory.signal = "listening"
        self._judge_hits(self._release(content), answer, more=bool(content))

    def _judge_hits(self, content: bytes, answer: Answer, *, more: bool) -> None:
        """With ``more`` to come, the last event waits if another channel's hit could still join it."""
        hits = self.layout.recording(content, "The stream")
        assert isinstance(hits, TriggeredRecording)
        waveforms, recipe = list(hits.waveforms(0, len(hits.time_s))), self._model.recipe
        groups = [range(*each) for each in pairwise(group_hits(hits, self._settings.coincidence_ms / 1e3).tolist())]
        if more and self._settings.coincidence_ms and len(groups[-1]) < len(hits.channels):
            self._hold(
                content[-sum(HIT.size + waveforms[hit].size * self.layout.dtype.itemsize for hit in groups.pop()) :]
            )
        for first in range(0, len(groups), _CLIPS_AT_ONCE):
            batch = groups[first : first + _CLIPS_AT_ONCE]
            clips = [best_hit([cut_hit(hits, hit, waveforms[hit], recipe) for hit in group]) for group in batch]
            self._judge(clips, lambda hit: float(hits.time_s[hit]), answer)

    def _break_off(self, answer: Answer) -> None:
        if self.layout.kind == "triggered":
            self._judge_hits(self._release(), answer, more=False)
        else:
            self._judge(self._detector.finish(), self._time_of, answer)
            self._detector = self._new_detector()

    def _judge(self, clips: Sequence[Clip], time_of: Callable[[int], float], answer: Answer) -> None:
        memory, looks_back = self.memory, self._settings.running_events
        verdicts = self._model.classify([clip.sound for clip in clips], self._settings.uncertain_within)
        for clip, verdict in zip(clips, verdicts, strict=True):
            memory.probability = verdict["probability"]
            if counted(verdict):
                memory.recent = [*memory.recent, verdict["probability"] < 0.5][-looks_back:]
                memory.running_share = float(running_share(np.array(memory.recent), looks_back)[-1])
            event: LiveEvent = {
                "time_s": time_of(clip.onset),
                "start_s": time_of(clip.start),
                "channel": self.layout.channels[clip.channel].name,
                "peak_db": round(20 * float(np.log10(float(np.abs(clip.sound).max()) + 1e-30)), 2),
                "clipped": clip.clipped,
                "overlapping": clip.overlapping,
                "padded": clip.padded,
                **verdict,
                "running_share": memory.running_share if counted(verdict) else None,
            }
            answer["events"].append(event)
