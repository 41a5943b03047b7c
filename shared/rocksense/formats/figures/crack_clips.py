"""Figures of single clips, and of a training's folds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

_SCALE = "Level below the peak (dB)"


def _image(axes: Axes, picture: Mapping[str, Any], title: str) -> AxesImage:
    axes.set(title=title, xlabel="Time (ms)", ylabel="Frequency (kHz)")
    extent = (0, picture["clip_ms"], 0, picture["top_hz"] / 1e3)
    return axes.imshow(
        picture["decibels"], origin="lower", aspect="auto", extent=extent, cmap="turbo", vmin=-80, vmax=0
    )


def typical(result: Mapping[str, Any], figure: Figure) -> None:
    """The paper's Figure 9."""
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (label, clip) in zip(panels, result["typical"].items(), strict=True):
        image = _image(axes, clip["spectrogram"], f"{label}: {clip['recording']} at {clip['start_s']:.4f} s")
        axes.label_outer()
    figure.colorbar(image, ax=panels, label=_SCALE)


def spectrogram(result: Mapping[str, Any], figure: Figure) -> None:
    panels = figure.subplot_mosaic([["wave", "wave"], ["fine", "paper"]], height_ratios=[1, 2])
    waveform = result["waveform"]
    panels["wave"].plot(np.linspace(0, result["settings"]["clip_ms"], len(waveform)), waveform, linewidth=0.5)
    title = f"Channel {result['channel']} from {result['start_s']:.6f} s"
    panels["wave"].set(title=title, xlabel="Time (ms)", ylabel=f"Sound ({result['unit']})")
    _image(panels["fine"], result["spectrogram"], "Spectrogram")
    image = _image(panels["paper"], result["paper_spectrogram"], "The paper's three frames")
    figure.colorbar(image, ax=[panels["fine"], panels["paper"]], label=_SCALE)


def layers(result: Mapping[str, Any], figure: Figure) -> None:
    """The paper's Figure 13."""
    rows = figure.subfigures(3, 1, squeeze=False)[:, 0]
    for row, name in zip(rows, ("conv1", "res2a"), strict=False):
        maps = result["layers"][name]
        row.suptitle(f"{name}: the {len(maps)} liveliest of 64 maps")
        for axes, picture in zip(row.subplots(1, len(maps)), maps, strict=True):
            axes.imshow(picture)
            axes.set_axis_off()
    axes, pooled = rows[2].subplots(), result["layers"]["pool5"]
    axes.stairs(pooled, fill=True)
    axes.set(title="pool5", xlabel="Feature", ylabel="Activation", xlim=(0, len(pooled)))


def folds(result: Mapping[str, Any], figure: Figure) -> None:
    """The paper's Table 4."""
    axes, validation = figure.subplots(), result["validation"]
    names = [f"{fold['fold']}\n{fold['clips']:,} clips" for fold in result["folds"]]
    axes.bar_label(axes.bar(names, [100 * fold["accuracy"] for fold in result["folds"]]), fmt="%.1f", padding=2)
    caution = ", so optimistic" if validation["optimistic"] else ""
    title = f"Mean {validation['mean_fold_accuracy']:.1%}, holding out {validation['held_out']}{caution}"
    axes.set(title=title, xlabel="Fold", ylabel="Accuracy (%)", ylim=(0, 108))
