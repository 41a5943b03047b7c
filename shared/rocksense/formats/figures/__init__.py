"""Figures, drawn from a result's JSON alone, so that the CLI and the gateway can draw any result at any time.

A result's ``result`` key, such as "failure.prediction", starts with the name of a module here. That module has
``figures(result)``, which maps each figure that the result can give to a function that draws it.
"""

import io
import threading
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal

from rocksense.errors import NotFoundError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ImageFormat = Literal["png", "svg"]
Language = Literal["en", "zh"]
Drawings = Mapping[str, Callable[["Figure"], None]]

# Users' names are never read as TeX. The colours are Okabe and Ito's, which colour-blind readers can tell apart.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "axes.prop_cycle": "cycler('color', ['#0072B2', '#D55E00', '#009E73', '#E69F00', '#CC79A7', '#56B4E9', '#000000'])",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
}
_CHINESE_FONTS = ("Microsoft YaHei", "SimHei", "PingFang SC", "Noto Sans CJK SC", "WenQuanYi Zen Hei")
_drawing = threading.Lock()  # matplotlib's settings are global.


def figures_of(result: Mapping[str, Any]) -> Drawings:
    module = f"{__name__}.{result['result'].partition('.')[0]}"
    drawings: Drawings = import_module(module).figures(result) if find_spec(module) else {}
    return drawings


def render(result: Mapping[str, Any], name: str, image_format: ImageFormat = "png", language: Language = "en") -> bytes:
    """One figure of a result. A figure of simulated data says so across its top."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.font_manager import get_font_names

    drawings = figures_of(result)
    if name not in drawings:
        raise NotFoundError(f"This result has no figure {name!r}. It has: {', '.join(drawings) or 'none'}.")
    fonts = ["DejaVu Sans", *(font for font in _CHINESE_FONTS if font in get_font_names())]
    image = io.BytesIO()
    with _drawing, matplotlib.rc_context({**_STYLE, "font.family": fonts}):
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        drawings[name](figure)
        if result.get("simulated"):
            figure.text(0.5, 1.0, "SIMULATED DATA", ha="center", va="bottom", color="#D55E00", weight="bold")
        figure.savefig(image, format=image_format, dpi=130, bbox_inches="tight")
    return image.getvalue()
