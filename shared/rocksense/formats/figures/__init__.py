"""Figures, drawn from a result's JSON alone, so that the CLI and the gateway can draw any result at any time.

A result's ``result`` key, such as "failure.prediction", starts with the name of a module here. That module has
``figures(result)``, which maps each figure that the result can give to a function that draws it.
"""

import io
import re
import threading
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, get_args

from rocksense.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from matplotlib.axis import Axis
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
    "svg.fonttype": "none",
    "svg.hashsalt": "rocksense",
}
_CHINESE_FONTS = ("Microsoft YaHei", "SimHei", "PingFang SC", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "SimSun")
_NOT_XML = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_CROWD = 1500
_drawing = threading.Lock()  # matplotlib's settings are global.


def check_language(language: str) -> None:
    if language not in get_args(Language):
        raise InputError(f"`--language` is en or zh, not {language!r}.", code="bad_setting")


def figures_of(result: Mapping[str, Any]) -> Drawings:
    module = f"{__name__}.{result['result'].partition('.')[0]}"
    drawings: Drawings = import_module(module).figures(result) if find_spec(module) else {}
    return drawings


def _axes_of(figure: "Figure") -> list["Axis"]:
    return [each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)]


def _reword(figure: "Figure", language: Language) -> None:
    """Pass every text of a drawn figure through the catalogue, so that no figure is written twice."""
    from matplotlib.category import StrCategoryFormatter
    from matplotlib.text import Text
    from matplotlib.ticker import FixedFormatter, Formatter, FuncFormatter

    from rocksense.formats.figures.chinese import CHINESE

    def reword(text: str) -> str:
        text = _NOT_XML.sub(" ", text)
        return CHINESE.label(text) if language == "zh" else text

    def tick(names: Formatter, value: float, place: int | None) -> str:
        return reword(str(names(value, place)))

    for artist in figure.findobj(Text):
        artist.set_text(reword(artist.get_text()))
    # Ticks get their text anew whenever they are drawn.
    for axis in _axes_of(figure):
        if isinstance(names := axis.get_major_formatter(), FixedFormatter | FuncFormatter | StrCategoryFormatter):
            axis.set_major_formatter(partial(tick, names))


def _plain_logarithms(figure: "Figure") -> None:
    """A logarithmic axis writes its numbers in TeX, which the style would show unread."""
    from matplotlib.ticker import LogFormatter, LogFormatterMathtext

    for axis in _axes_of(figure):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
            axis.set_major_formatter("{x:g}")
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter(LogFormatter())


def _flatten_crowds(figure: "Figure") -> None:
    """Many points go into an SVG as one picture, which bounds its size."""
    import numpy as np

    for axes in figure.axes:
        lines = [each for each in axes.lines if len(each.get_path()) > _CROWD]
        marks = [each for each in axes.collections if np.size(each.get_offsets()) / 2 + len(each.get_paths()) > _CROWD]
        for artist in (*lines, *marks):
            artist.set_rasterized(True)


def render(result: Mapping[str, Any], name: str, image_format: ImageFormat = "png", language: Language = "en") -> bytes:
    """One figure of a result. A figure of simulated data says so across its top.

    An SVG keeps its words as text, in the viewer's fonts. A PNG in Chinese needs a Chinese font on this machine.
    """
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.font_manager import get_font_names

    check_language(language)
    drawings = figures_of(result)
    if name not in drawings:
        raise NotFoundError(f"This result has no figure {name!r}. It has: {', '.join(drawings) or 'none'}.")
    chinese_fonts, as_svg = [font for font in _CHINESE_FONTS if font in get_font_names()], image_format == "svg"
    if language == "zh" and not (as_svg or chinese_fonts):
        raise InputError(
            "A PNG in Chinese needs a Chinese font, and matplotlib knows none here. Install Noto Sans CJK SC and "
            "delete matplotlib's font cache, or set `--language` to en. Reports and SVGs need no font.",
            code="no_chinese_font",
        )
    # An SVG lists the sans-serif family whole, and the viewer takes each letter from the first font that has it.
    fonts: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *chinese_fonts, "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Arial", *_CHINESE_FONTS],
    }
    image = io.BytesIO()
    with _drawing, matplotlib.rc_context(_STYLE | fonts), warnings.catch_warnings():
        if as_svg:
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        drawings[name](figure)
        if result.get("simulated"):
            figure.text(0.5, 1.0, "SIMULATED DATA", ha="center", va="bottom", color="#D55E00", weight="bold")
        _plain_logarithms(figure)
        _reword(figure, language)
        if as_svg:
            _flatten_crowds(figure)
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type")) if as_svg else None
        figure.savefig(image, format=image_format, dpi=130, bbox_inches="tight", metadata=metadata)
    return image.getvalue()
