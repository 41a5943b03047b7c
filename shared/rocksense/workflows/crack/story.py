"""The shares of the two classes among a test's events, in all and stage by stage."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rocksense.science.crack.settings import StorySettings
from rocksense.science.crack.shares import wilson_interval
from rocksense.science.crack.stages import STAGES
from rocksense.science.recording import Floats
from rocksense.workflows.crack.results import Shares, Stage, Verdict

if TYPE_CHECKING:
    from rocksense.workflows.crack.loading import Loading

_NAMES = (*STAGES, "post-peak")


def counted(verdict: Verdict) -> bool:
    return not (verdict["uncertain"] or verdict["unfamiliar"])


def shares_of(verdicts: Sequence[Verdict]) -> Shares:
    sure = [each["probability"] >= 0.5 for each in verdicts if counted(each)]
    positive, other, unfamiliar = sum(sure), len(sure) - sum(sure), sum(each["unfamiliar"] for each in verdicts)
    (positive_low, positive_high), (other_low, other_high) = (
        wilson_interval(count, len(sure)) if sure else (None, None) for count in (positive, other)
    )
    return Shares(
        events=len(verdicts),
        positive=positive,
        other=other,
        uncertain=len(verdicts) - len(sure) - unfamiliar,
        unfamiliar=unfamiliar,
        positive_share=positive / len(sure) if sure else None,
        positive_share_low=positive_low,
        positive_share_high=positive_high,
        other_share=other / len(sure) if sure else None,
        other_share_low=other_low,
        other_share_high=other_high,
    )


def stages_of(
    times_s: Floats,
    verdicts: Sequence[Verdict],
    loading: "Loading | None",
    settings: StorySettings,
    end_s: float,
    notes: list[str],
) -> tuple[list[Stage], list[str | None]]:
    """The stages with their shares, and each event's stage. Events before the log begins belong to none."""
    ends, loading = list(settings.stage_ends_s), loading if loading and loading.aligned else None
    if loading and not ends:
        ends = loading.stage_ends(notes)
    elif loading and len(ends) == 3:
        ends.append(max(ends[-1], float(loading.time_s[loading.peak])))
    if not ends:
        return [], [None] * len(verdicts)
    edges = [min(float(loading.time_s[0]), ends[0]) if loading else 0.0, *ends, max(end_s, ends[-1])]
    firsts = [*np.searchsorted(times_s, edges[:-1]).tolist(), len(verdicts)]
    stages: list[Stage] = []
    names: list[str | None] = [None] * firsts[0]
    for index, name in enumerate(_NAMES[: len(edges) - 1]):
        within = verdicts[firsts[index] : firsts[index + 1]]
        stages.append({"stage": name, "start_s": edges[index], "end_s": edges[index + 1], **shares_of(within)})
        names += [name] * len(within)
    return stages, names
