"""The messages of a Mistras .DTA file: a length, an id and a body each, with setups nested inside setups.

MistrasDTA reads a whole file into memory, fails on one that is cut short or lacks a gain, leaves the preamplifier's
gain in the volts, and skips the load channels. So the messages are walked here, with its table of field widths, and
the tests hold the results to its own.
"""

import struct
from array import array
from collections import defaultdict
from dataclasses import dataclass, field

from MistrasDTA.MistrasDTA import CHID_byte_len

from rocksense.errors import InputError
from rocksense.formats.recordings.faults import damaged
from rocksense.formats.recordings.limits import MAX_HITS, at_most
from rocksense.formats.source import Source

TICK_S = 0.25e-6
_HIT, _TIMED, _FORCED, _CONTINUED, _SETUP, _WAVEFORM = 1, 2, 3, 8, 42, 173
_HIT_FIELDS, _TIMED_FIELDS, _PREAMPLIFIER, _GAIN, _PARTIAL_POWERS = 5, 6, 20, 23, 109
_PARTIAL_POWER = 22
#: The hit's fields that are kept, by Mistras's id: the name in ``Hits``, the stored type, and the factor to its unit.
#: Absolute energy is in attojoules across 10 kΩ.
FEATURES = {
    1: ("rise_time_s", "H", 1e-6),
    3: ("counts", "H", 1.0),
    5: ("duration_s", "I", 1e-6),
    6: ("amplitude_db", "B", 1.0),
    10: ("threshold_db", "B", 1.0),
    21: ("energy_v2s", "f", 9.31e-4 * 1e-14),
}
#: A row of ``Messages.waveforms``. A gain that the file does not state is NaN.
WAVEFORM_COLUMNS = ("ticks", "channel", "offset", "samples", "rate_hz", "delay", "gain_db", "preamplifier_db")
_BLOCK_BYTES = 2**22
_NAN = float("nan")


def _numbers() -> "array[float]":
    return array("d")


@dataclass
class Messages:
    """What a file's messages hold, as flat rows of numbers, and the setup in force while they are read."""

    name: str
    #: Rows of low ticks, high ticks, channel and the kept fields, for each list of fields that the file uses.
    hits: dict[tuple[int, ...], "array[float]"] = field(default_factory=lambda: defaultdict(_numbers))
    waveforms: "array[float]" = field(default_factory=_numbers)
    #: Rows of ticks and a reading, for each parametric input.
    inputs: dict[int, "array[float]"] = field(default_factory=lambda: defaultdict(_numbers))
    unread_bytes: int = 0

    gain_db: dict[int, int] = field(default_factory=dict)
    preamplifier_db: dict[int, int] = field(default_factory=dict)
    sampling: dict[int, tuple[int, int]] = field(default_factory=dict)
    hit_fields: bytes | None = None
    timed_inputs: int = 0
    partial_powers: int = 0
    hit_layout: tuple[struct.Struct, "array[float]"] | None = None

    def _lay_out_hits(self) -> tuple[struct.Struct, "array[float]"]:
        if self.hit_fields is None:
            raise damaged(self.name, "a hit comes before the setup that describes it")
        widths = CHID_byte_len | {_PARTIAL_POWER: self.partial_powers}
        if unknown := [each for each in self.hit_fields if each not in widths]:
            raise InputError(
                f"The hits in {self.name} have a field (id {unknown[0]}) of unknown width, so the fields after it "
                "cannot be found. Export the hits from AEwin as text.",
                code="unknown_field",
            )
        codes = "".join(FEATURES[each][1] if each in FEATURES else f"{widths[each]}x" for each in self.hit_fields)
        return struct.Struct(f"<IHB{codes}"), self.hits[tuple(each for each in self.hit_fields if each in FEATURES)]

    def _read_inputs(self, body: memoryview, first: int, most: int) -> None:
        ticks = int.from_bytes(body[:6], "little")
        for position in range(first, min(len(body) - 2, first + 3 * most), 3):
            number, reading = struct.unpack_from("<Bh", body, position)
            self.inputs[number].extend((ticks, reading))

    def _set(self, setting: int, body: memoryview) -> None:
        if setting == _HIT_FIELDS:
            self.hit_fields, self.hit_layout = bytes(body[1 : 1 + body[0]]), None
        elif setting == _PARTIAL_POWERS:
            self.partial_powers, self.hit_layout = struct.unpack_from("<xH", body)[0], None
        elif setting == _TIMED_FIELDS:
            self.timed_inputs = body[1 + body[0]]
        elif setting in (_GAIN, _PREAMPLIFIER):
            (self.gain_db if setting == _GAIN else self.preamplifier_db)[body[0]] = body[1]
        elif setting == _WAVEFORM and body[0] == _SETUP:
            channel, rate_khz, delay = struct.unpack_from("<8xB4xH4xh", body)
            self.sampling[channel] = (1000 * rate_khz, delay)

    def take(self, kind: int, body: memoryview, offset: int) -> None:
        """One message, whose body lies at ``offset`` in the file."""
        if kind == _HIT:
            layout, rows = self.hit_layout = self.hit_layout or self._lay_out_hits()
            rows.extend(layout.unpack_from(body))
            if len(body) > layout.size + 2:
                self._read_inputs(body, layout.size, len(body))
        elif kind in (_TIMED, _FORCED):
            if self.timed_inputs:
                self._read_inputs(body, 6, self.timed_inputs)
        elif kind == _WAVEFORM and body[0] == 1:
            low, high, channel = struct.unpack_from("<xIHBx", body)
            if (sampling := self.sampling.get(channel, self.sampling.get(0))) is None:
                sampling = (0, 0)
            gains = self.gain_db.get(channel, _NAN), self.preamplifier_db.get(channel, _NAN)
            self.waveforms.extend((low + (high << 32), channel, offset + 9, (len(body) - 9) // 2, *sampling, *gains))
        elif kind == _SETUP:
            position = 3
            while position + 2 < len(body):
                length, setting = struct.unpack_from("<HB", body, position)
                self._set(setting, body[position + 3 : position + 2 + length])
                position += 2 + length
        elif kind in (_GAIN, _PREAMPLIFIER, _WAVEFORM):  # Changed during the test.
            self._set(kind, body)


def read_messages(source: Source) -> Messages:
    messages, start, size = Messages(source.name), 0, source.size
    with source.open() as file:
        while start < size:
            file.seek(start)
            block, position = memoryview(file.read(_BLOCK_BYTES)), 0
            while position + 3 <= len(block):
                length, kind = struct.unpack_from("<HB", block, position)
                if kind == _CONTINUED and length:
                    length = 9  # A time, and then a setup, which is read as messages of its own.
                if not length or position + 2 + length > len(block):
                    break
                messages.take(kind, block[position + 3 : position + 2 + length], start + position + 3)
                position += 2 + length
            if not position:
                break
            start += position
            hits = sum(len(rows) // (3 + len(fields)) for fields, rows in messages.hits.items())
            at_most(MAX_HITS, max(hits, len(messages.waveforms) // len(WAVEFORM_COLUMNS)), "hits", source.name)
    messages.unread_bytes = size - start
    return messages
