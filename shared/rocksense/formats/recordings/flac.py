"""FLAC, through libsndfile."""

from bisect import bisect_left
from typing import Any

import soundfile
from numpy.typing import NDArray

from rocksense.errors import InputError
from rocksense.formats.recordings.channels import quantised
from rocksense.formats.recordings.faults import cut_short, damaged, parsing
from rocksense.formats.recordings.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, at_most, check_packing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.samples import side_by_side
from rocksense.formats.source import Source
from rocksense.science.recording import ContinuousRecording

_BITS = {"PCM_S8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}
#: libsndfile's length for a stream whose encoder never came back to write one.
_NO_LENGTH = 2**63 - 1
_LONGEST = 2**36


def _has_sample(source: Source, position: int) -> bool:
    try:
        with source.open() as file, soundfile.SoundFile(file) as sound:
            return bool(sound.seek(position) == position)
    except soundfile.LibsndfileError:
        return False


def read(source: Source, options: RecordingOptions) -> ContinuousRecording:
    name = source.name
    try:
        with source.open() as file, soundfile.SoundFile(file) as sound:
            claimed, count, rate_hz, bits = sound.frames, sound.channels, sound.samplerate, _BITS[sound.subtype]
    except soundfile.LibsndfileError as error:
        raise damaged(name, f"its FLAC header cannot be read ({error.error_string.rstrip('.')})") from error
    stored_bits = 16 if bits <= 16 else 32
    if claimed != _NO_LENGTH:
        at_most(MAX_FILE_BYTES, claimed * count * stored_bits // 8, "bytes of samples", name)
    samples, lost_s, notes = claimed, 0.0, []
    if claimed == _NO_LENGTH or not _has_sample(source, claimed - 1):
        positions = range(min(claimed, _LONGEST))
        # soundfile seeks to the sample after each read, so the last one that is there cannot itself be read.
        samples = bisect_left(positions, True, key=lambda position: not _has_sample(source, position)) - 1
        lost_s = 0.0 if claimed == _NO_LENGTH else (claimed - samples) / rate_hz
        lost = f"the last {lost_s:.6g} s" if lost_s else "whatever followed"
        notes.append(cut_short(name, f"{samples:,} samples a channel", lost))
    # Digital silence packs very tightly, and as it is read in blocks it costs no memory.
    check_packing(samples * count * stored_bits // 8, source.size, name, harmless=MAX_UNPACKED_BYTES)

    def read_span(start: int, stop: int) -> NDArray[Any]:
        with parsing(name), source.open() as file, soundfile.SoundFile(file) as sound:
            sound.seek(start)
            block: NDArray[Any] = sound.read(stop - start, dtype=f"int{stored_bits}", always_2d=True)
        if len(block) < stop - start:
            raise InputError(f"{name} is damaged near sample {start + len(block):,}.", code="damaged_file")
        return block

    return side_by_side(
        source,
        options,
        stored=[quantised(str(number + 1), stored_bits, bits) for number in range(count)],
        samples=samples,
        rate_hz=rate_hz,
        read=read_span,
        format="flac",
        notes=tuple(notes),
        lost_s=lost_s,
    )
