"""What the names in a file mean: a variable called Fs, a column "Time (µs)", a line "Sample rate: 1 MHz"."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from rocksense.formats.recordings.channels import VOLTS_IN
from rocksense.formats.units import factor, is_usual_unit

_HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9, "s/s": 1.0, "sa/s": 1.0, "sps": 1.0, "samples/s": 1.0}
_HERTZ |= {
    prefix + unit: size for prefix, size in (("k", 1e3), ("m", 1e6), ("g", 1e9)) for unit in ("s/s", "sa/s", "sps")
}
_RATE = r"(sampl(e|ing)|scan)(rate|freq(uency)?)|fs|sr|s?rate|sfreq|fsample|采样(率|频率|速率)"
_STEP = r"(sampl(e|ing)|time|t|x)(interval|period|step|increment)|dt|ts|delta[xt]|采样(间隔|周期)"
_GAIN = r"(pre)?(amp(lifier)?)?gain|(前放|前置)?增益"
_UNIT = r"(signal|vertical|y|sample)?units?(label)?|单位"
_TIME = r"t|times?|timestamps?|(relative|elapsed)time|seconds?|xvalue|时间"
_INDEX = r"index|samples?(no|number|index)|no|序号"
_SLOW = r"(axial)?(load|force|stress|strain|displacement|extension|position|pressure|temperature|lvdt|para(metric)?)\d*"
_SLOW += r"|(轴向)?(载荷|荷载|力|应力|应变|位移|变形)"
_SUFFIX = r"(?i)(.+?)[_/ ]([kmg]?hz|db|[mμu]?v|[mμun]?s|sec|k?n|mpa|mm)"


def split_unit(label: str) -> tuple[str, str | None]:
    """ "Load (kN)", "load_kn" and "Load/kN" are each a name and a unit."""
    text = unicodedata.normalize("NFKC", label[:200]).strip()
    found = re.fullmatch(r"(.*?)\s*[(\[]([^()\[\]]+)[)\]]", text) or re.fullmatch(_SUFFIX, text)
    return (found[1], found[2].strip()) if found and found[1] else (text, None)


def _means(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, re.sub(r"[\W_]", "", name.rpartition("/")[2].casefold())) is not None


def is_time(name: str) -> bool:
    return _means(_TIME, name)


def is_index(name: str) -> bool:
    return _means(_INDEX, name)


def is_slow(name: str, unit: str | None) -> bool:
    """Whether a channel is the test machine's, and not a sensor of sound."""
    return _means(_SLOW, name) or (unit or "").casefold() in ("n", "kn", "lbf", "mpa", "mm")


def is_unit(text: str) -> bool:
    return text.casefold() in ("db", *VOLTS_IN) or is_usual_unit(text)


def seconds_in(unit: str | None) -> float | None:
    return factor(unit, "s") if unit and is_usual_unit(unit) else None


@dataclass(frozen=True)
class Facts:
    """What a file says of all its samples. Rates that disagree are all kept, for the user to choose from."""

    rates_hz: tuple[float, ...] = ()
    gain_db: float | None = None
    unit: str | None = None


def _quantity(value: float | str) -> tuple[float, str | None] | None:
    """A number and the unit after it. "1,000" is none, as it can be read two ways."""
    if not isinstance(value, str):
        return float(value), None
    text = unicodedata.normalize("NFKC", value[:200]).strip()
    text = re.sub(r"^\d{1,3}([, ]\d{3}){2,}|^\d{1,3} \d{3}", lambda found: re.sub("[, ]", "", found[0]), text)
    found = re.fullmatch(r"(\d+(?:[.,]\d*)?(?:[eE][-+]?\d{1,3})?)\s*([^\d\s,.][^\s,;]*)?", text)
    if not found or re.fullmatch(r"[1-9]\d{0,2},\d{3}", found[1]):
        return None
    return float(found[1].replace(",", ".")), found[2]


def read_facts(pairs: Iterable[tuple[str, float | str]]) -> Facts:
    """With no unit, a rate is in hertz and a step in seconds. A gain counts only if it says that it is in decibels."""
    rates: list[float] = []
    gains, units = set(), set()
    for label, value in pairs:
        name, unit = split_unit(label)
        if isinstance(value, str) and _means(_UNIT, name):
            units.add(value.strip()[:40])
        if (quantity := _quantity(value)) is None:
            continue
        number, unit, rate = quantity[0], quantity[1] or unit, None
        if _means(_RATE, name) and (hertz := _HERTZ.get((unit or "hz").casefold())):
            rate = number * hertz
        elif _means(_STEP, name) and number > 1e-300 and (seconds := seconds_in(unit or "s")):
            rate = 1 / (number * seconds)
        elif _means(_GAIN, name) and (unit or "").casefold() == "db":
            gains.add(number)
        if rate and not any(math.isclose(rate, other, rel_tol=1e-4) for other in rates[:20]):
            rates.append(rate)
    return Facts(tuple(rates), gains.pop() if len(gains) == 1 else None, units.pop() if len(units) == 1 else None)
