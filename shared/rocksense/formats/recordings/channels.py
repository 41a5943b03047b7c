"""A file's channels and rate, reconciled with the user's options."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rocksense.errors import InputError
from rocksense.formats.recordings.faults import contradicted, damaged
from rocksense.formats.recordings.limits import MAX_CHANNELS, MAX_RATE_HZ, MIN_RATE_HZ, at_most
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.science.recording import Channel

VOLTS = "V"
RECORDER_VOLTS = "V at the recorder"
FULL_SCALE = "full scale"
UNKNOWN = "unknown"

VOLTS_IN = {"v": 1.0, "volt": 1.0, "volts": 1.0, "mv": 1e-3, "millivolts": 1e-3, "uv": 1e-6, "μv": 1e-6}
#: A rate worked out from rounded times or a float32 step is this close to the one that the user knows.
RATE_TOLERANCE = 1e-6


def listing(names: Sequence[str]) -> str:
    return ", ".join(name[:120] for name in names[:20]) + (", …" if len(names) > 20 else "")


def stated(name: str, unit: str | None) -> Channel:
    """A channel of plain numbers. A recorder's file cannot know what amplifier stood before it."""
    if unit and (volts := VOLTS_IN.get(unit.strip().casefold())):
        return Channel(name, RECORDER_VOLTS, volts)
    return Channel(name, unit or UNKNOWN)


def quantised(name: str, stored_bits: int, valid_bits: int) -> Channel:
    """A channel of signed integers whose top ``valid_bits`` came from the converter."""
    return Channel(name, FULL_SCALE, 2.0 ** (1 - stored_bits), 1 - 2.0 ** (1 - valid_bits))


def choose(names: Sequence[str], options: RecordingOptions, file: str) -> list[int]:
    """Positions of the channels asked for, or of all. A number is a position only where no name is a number."""
    if not options.channel:
        at_most(MAX_CHANNELS, len(names), "channels", file)
        return list(range(len(names)))
    spellings = [list(names), [name.casefold() for name in names], [n.casefold().rpartition("/")[2] for n in names]]
    if not any(name.isdecimal() for name in names):
        spellings.append([str(position + 1) for position in range(len(names))])
    chosen = []
    for asked in options.channel:
        for spelling in spellings:
            if spelling.count(key := asked if spelling is spellings[0] else asked.strip().casefold()) == 1:
                chosen.append(spelling.index(key))
                break
        else:
            raise InputError(
                f"{file} has no single channel {asked!r}. `--channel` takes: {listing(names)}.", code="no_such_channel"
            )
    return list(dict.fromkeys(chosen))


def settle_rate(in_file_hz: float | None, options: RecordingOptions, file: str) -> float:
    given = options.sample_rate_hz
    if in_file_hz is None:
        if given is None:
            raise InputError(f"{file} does not state its sample rate. Give `--sample-rate-hz`.", code="missing_option")
        return float(given)
    if not MIN_RATE_HZ <= in_file_hz <= MAX_RATE_HZ:
        raise damaged(file, f"it gives a sample rate of {in_file_hz:g} Hz")
    if given is not None and not math.isclose(given, in_file_hz, rel_tol=RATE_TOLERANCE):
        raise contradicted("--sample-rate-hz", file, f"was sampled at {in_file_hz:,.10g} Hz; nothing is resampled")
    return float(in_file_hz)


def calibrate(channel: Channel, options: RecordingOptions, file: str) -> Channel:
    """The channel in volts at the sensor if an option says how; otherwise as the file has it."""
    given = {"--gain-db": options.gain_db, "--full-scale-v": options.full_scale_v, "--sample-unit": options.sample_unit}
    if not (used := [option for option, value in given.items() if value is not None]):
        return channel
    unit_v = None if options.sample_unit is None else VOLTS_IN[options.sample_unit.casefold()]
    volts = options.full_scale_v or unit_v or 1.0
    if channel.unit == VOLTS:
        raise contradicted(used[0], file, "already gives amplitudes at the sensor")
    if channel.unit == RECORDER_VOLTS:
        if options.full_scale_v is not None or unit_v not in (None, channel.scale):
            raise contradicted(used[-1], file, "states the unit of its samples")
        volts = 1.0
    elif channel.unit == FULL_SCALE and unit_v is not None:
        raise contradicted("--sample-unit", file, "holds shares of full scale, whose worth `--full-scale-v` gives")
    elif channel.unit not in (FULL_SCALE, UNKNOWN):
        raise contradicted(used[0], file, f"gives channel {channel.name} in {channel.unit}")
    factor = volts / 10 ** ((options.gain_db or 0.0) / 20)
    clip_level = channel.clip_level and channel.clip_level * factor
    return replace(channel, unit=VOLTS, scale=channel.scale * factor, clip_level=clip_level)
