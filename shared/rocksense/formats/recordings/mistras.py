"""Mistras (Physical Acoustics) .DTA: hits, their waveforms, and parametric inputs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rocksense.errors import InputError
from rocksense.formats.recordings import hit_lists
from rocksense.formats.recordings.channels import RECORDER_VOLTS, VOLTS, calibrate
from rocksense.formats.recordings.faults import cut_short, damaged, parsing
from rocksense.formats.recordings.mistras_messages import FEATURES, TICK_S, WAVEFORM_COLUMNS, Messages, read_messages
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.science.recording import Channel, Floats, Floats32, HitRecording, TriggeredRecording

#: The converter spans ±10 V in 16 bits.
_VOLTS_A_COUNT = 10 / 32768


def _hit_columns(messages: Messages) -> dict[str, Floats]:
    names = ["time_s", "numbers", *(name for name, _, _ in FEATURES.values())]
    parts: list[dict[str, Floats]] = [dict.fromkeys(names, np.empty(0))]
    for fields, flat in messages.hits.items():
        low, high, channel, *stored = np.frombuffer(flat).reshape(-1, 3 + len(fields)).T
        part = dict.fromkeys(names, np.full(len(low), np.nan))
        part |= {"time_s": (low + high * 2**32) * TICK_S, "numbers": channel}
        parts.append(part | {FEATURES[id][0]: each * FEATURES[id][2] for id, each in zip(fields, stored, strict=True)})
    return {name: np.concatenate([part[name] for part in parts]) for name in names}


def _scale(number: int, gains_db: Floats, options: RecordingOptions, file: str) -> tuple[Channel, Floats]:
    """A channel, and the worth of a count in each of its waveforms, given their board's and preamplifier's gains."""
    if np.isnan(gains_db).any():
        volts = _VOLTS_A_COUNT / 10 ** (np.nan_to_num(gains_db[:, 0]) / 20)
        channel = calibrate(Channel(str(number), RECORDER_VOLTS), options, file)
    else:
        volts = _VOLTS_A_COUNT / 10 ** (gains_db.sum(axis=1) / 20)
        agrees = (gains_db[:, 1] == options.gain_db).all()
        channel = calibrate(Channel(str(number), VOLTS), replace(options, gain_db=None) if agrees else options, file)
    volts *= channel.scale
    return replace(channel, scale=1.0, clip_level=32767 * float(volts.max()) if len(volts) else None), volts


def read(source: Source, options: RecordingOptions) -> TriggeredRecording | HitRecording:
    name = source.name
    with parsing(name):
        messages = read_messages(source)
    if messages.hit_fields is None and not messages.waveforms:
        raise InputError(f"{name} is not a recording: it has no Mistras setup.", code="not_a_recording")
    columns = _hit_columns(messages)
    waves = dict(zip(WAVEFORM_COLUMNS, np.frombuffer(messages.waveforms).reshape(-1, 8).T, strict=True))
    numbers = hit_lists.choose_numbers(np.concatenate([columns["numbers"], waves["channel"]]), options, name)
    hits = hit_lists.gather(columns.pop("time_s"), columns.pop("numbers"), numbers, name, **columns)
    rows, channel = hit_lists.in_order(waves["ticks"], waves["channel"], numbers, name)
    notes = []
    if messages.unread_bytes:
        kept = f"{len(hits.time_s):,} hits and {len(rows):,} waveforms"
        notes.append(cut_short(name, kept, f"what its last {messages.unread_bytes:,} bytes began"))
    header: dict[str, Any] = {"name": name, "format": "dta", "parametrics": {}}
    for number, flat in messages.inputs.items():
        ticks, readings = np.frombuffer(flat).reshape(-1, 2).T
        header["parametrics"] |= hit_lists.parametric(f"PARA{number}", ticks * TICK_S, readings, "counts")
    if not len(rows):
        channels = tuple(calibrate(Channel(str(number), VOLTS), options, name) for number in numbers)
        return HitRecording(channels=channels, hits=hits, notes=tuple(notes), **header)

    waves = {column: values[rows] for column, values in waves.items()}
    if not (waves["rate_hz"].all() and waves["samples"].all()):
        raise damaged(name, "a waveform has no samples, or no setup that gives its rate")
    rate_hz = hit_lists.one_rate(waves["rate_hz"], waves["channel"], options, name)
    gains_db, volts, scaled = np.column_stack([waves["gain_db"], waves["preamplifier_db"]]), np.empty(len(rows)), []
    for index, number in enumerate(numbers):
        each, volts[channel == index] = _scale(number, gains_db[channel == index], options, name)
        scaled.append(each)
    if not all(each.calibrated for each in scaled):
        notes.append(f"{name} does not state its gain. For waveforms in volts at the sensor, give `--gain-db`.")
    # A waveform that starts after its trigger is placed at its own first sample.
    time_s = waves["ticks"] * TICK_S + np.maximum(waves["delay"], 0) / rate_hz
    order = np.argsort(time_s, kind="stable")
    places = np.column_stack([waves["offset"], waves["samples"]]).astype(np.int64)[order]
    volts = volts[order]

    def waveforms(start: int, stop: int) -> Iterator[Floats32]:
        with source.open() as file:
            for (offset, samples), worth in zip(places[start:stop], volts[start:stop], strict=True):
                file.seek(int(offset))
                yield np.multiply(np.frombuffer(file.read(2 * int(samples)), "<i2"), worth, dtype=np.float32)

    return TriggeredRecording(
        channels=tuple(scaled),
        sample_rate_hz=rate_hz,
        time_s=time_s[order],
        channel=channel[order],
        pretrigger=np.maximum(-waves["delay"], 0).astype(np.int64)[order],
        waveforms=waveforms,
        hits=hits if len(hits.time_s) else None,
        notes=tuple(notes),
        **header,
    )
