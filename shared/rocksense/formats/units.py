"""Units as people write them. The usual ones are looked up; pint, which is slow to load, knows the rest."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np

from rocksense.errors import InputError
from rocksense.science.recording import Floats

_LBF_KN = 4.4482216152605e-3
_KGF_KN = 9.80665e-3
_PSI_MPA = _LBF_KN * 1e3 / 25.4**2
# On a test machine kg, t and lb are forces. Letter case is ignored, as no lab means millipascals by "mpa".
_SPELLINGS = {
    "s": {
        "s sec secs second seconds seg 秒": 1.0,
        "ms msec millisecond milliseconds 毫秒": 1e-3,
        "μs us usec microsecond microseconds 微秒": 1e-6,
        "ns": 1e-9,
        "min mins minute minutes 分 分钟": 60.0,
        "h hr hrs hour hours 小时": 3600.0,
    },
    "kN": {
        "kn kilonewton kilonewtons 千牛": 1.0,
        "n newton newtons 牛 牛顿": 1e-3,
        "dan": 1e-2,
        "lbf lb lbs": _LBF_KN,
        "kip kips klbf": _LBF_KN * 1e3,
        "kgf kg 千克力 公斤": _KGF_KN,
        "tf t tonne 吨": _KGF_KN * 1e3,
    },
    "MPa": {
        "mpa n/mm2 mn/m2 兆帕": 1.0,
        "kpa kn/m2 千帕": 1e-3,
        "pa n/m2 帕": 1e-6,
        "gpa kn/mm2": 1e3,
        "bar": 0.1,
        "psi lbf/in2 lb/in2": _PSI_MPA,
        "ksi kpsi": _PSI_MPA * 1e3,
        "kgf/cm2 kg/cm2": _KGF_KN * 10,
    },
    "mm": {
        "mm millimetre millimetres millimeter millimeters 毫米": 1.0,
        "μm um micron microns 微米": 1e-3,
        "cm 厘米": 10.0,
        "m 米": 1e3,
        "in inch inches": 25.4,
        "ft": 304.8,
        "mil mils": 0.0254,
    },
    "strain": {
        "strain mm/mm m/m in/in": 1.0,
        "% percent pct": 1e-2,
        "‰ mm/m millistrain 10-3": 1e-3,
        "με ue μm/m um/m microstrain 微应变 10-6": 1e-6,
    },
}
_USUAL = {
    spelling: (base, size)
    for base, sizes in _SPELLINGS.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_CASE_MATTERS = {"MN": ("kN", 1e3), "mN": ("kN", 1e-6)}
# pint evaluates arithmetic, so it sees only names and small powers.
_PLAIN = re.compile(r"[^\W\d]{1,24}(\^-?\d)?([*/][^\W\d]{1,24}(\^-?\d)?){0,3}")


def _tidy(unit: str) -> str:
    return "".join(unicodedata.normalize("NFKC", unit).replace("−", "-").split()).strip("()[]{}【】.")


def _usual(unit: str) -> tuple[str, float] | None:
    tidy = _tidy(unit)
    return _CASE_MATTERS.get(tidy) or _USUAL.get(tidy.casefold().replace("^", ""))


def is_usual_unit(text: str) -> bool:
    """Whether ``text`` is a common unit of time, force, stress, length or strain."""
    return _usual(text) is not None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def factor(unit: str, to: str) -> float | None:
    """How many ``to`` one ``unit`` is; None if it is unknown or measures something else."""
    written, wanted = _usual(unit), _usual(to)
    if written and wanted:
        return written[1] / wanted[1] if written[0] == wanted[0] else None
    if _tidy(unit) == to:
        return 1.0
    if not _PLAIN.fullmatch(_tidy(unit)):
        return None
    from pint import PintError

    try:
        return float(_registry().Quantity(1.0, _registry().parse_units(_tidy(unit))).to(to).magnitude)
    except (PintError, ValueError, ArithmeticError):
        return None


def convert(values: Floats, unit: str, to: str) -> Floats:
    """Values in another unit. They are rounded to 11 places, so that 0.05 s stays on the limit of 50 ms."""
    size = factor(unit, to)
    if size is None:
        raise InputError(f"{unit!r} is not a unit that converts to {to}.", code="unknown_unit")
    if size == 1:
        return values
    with np.errstate(over="ignore"):
        return np.round(values * size, 11)
