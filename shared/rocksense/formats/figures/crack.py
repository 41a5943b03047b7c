"""The figures of the crack-type paper, from our results."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from rocksense.formats.figures import Drawings, crack_clips, crack_story

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figures(result: Mapping[str, Any]) -> Drawings:
    if result["result"] == "crack.stages":
        return {"stages": partial(crack_story.staged_curve, result["curve"])}
    curve = result.get("load_curve")
    offered: dict[str, tuple[Any, Callable[[Any, Figure], None]]] = {
        "folds": (result.get("folds"), crack_clips.folds),
        "typical-spectrograms": (result.get("typical"), crack_clips.typical),
        "spectrogram": (result.get("spectrogram"), crack_clips.spectrogram),
        "layers": (result.get("layers"), crack_clips.layers),
        "events": (result["result"] == "crack.events", crack_story.levels),
        "probability": (result["result"] == "crack.prediction", crack_story.probability),
        "running-share": (result["result"] == "crack.prediction", crack_story.running_share),
        "stages": (curve and curve["aligned"] and result["stages"], crack_story.stages),
        "stage-shares": (result.get("stages"), crack_story.stage_shares),
        "alignment": (curve, crack_story.levels),
        "ra-af": (result.get("ra_af"), crack_story.ra_af),
    }
    return {name: partial(draw, result) for name, (present, draw) in offered.items() if present}
