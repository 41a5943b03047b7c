"""Pieces of a file that is still being written, or of a pipe. The ordinary readers do the reading.

Each source yields None while it waits, so that its reader can notice a stall or be stopped.
"""

import io
import queue
import re
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from rocksense.errors import InputError
from rocksense.formats.recordings import open_recording
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.riff import read_riff
from rocksense.formats.recordings.samples import Frames
from rocksense.science.recording import ContinuousRecording
from rocksense.workflows.live.feeds import Piece, pieces_of
from rocksense.workflows.live.vallen_following import follow_vallen

PIPE_NAME = "standard input"
_POLL_S = 0.02
#: A file of up to this size that cannot be read may only lack the rest of its header.
_HEADER_BYTES = 2**16
_READ_BYTES, _READS_HELD = 2**18, 16
#: A program that writes a WAV to a pipe cannot know its length, and states none, or one of about 2 GiB or more.
_LEAST_PLACEHOLDER = 0x7F000000
#: A chunk that follows the samples has a name, and a size under 16 MiB.
_TRAILER = re.compile(rb"\0?[A-Za-z_][ -~]{3}...\0", re.DOTALL)


def _head(path: Path) -> bytes:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(16)
    return b""


def follow_file(path: Path, options: RecordingOptions, speed: float | None, notes: list[str]) -> Iterator[Piece | None]:
    """Never ends. The file need not exist yet."""
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.", code="no_such_folder")
    while len(head := _head(path)) < 16:
        time.sleep(_POLL_S)
        yield None
    if head.startswith(b"SQLite format 3"):
        yield from follow_vallen(path, options, speed, notes)
    if head[8:12] != b"WAVE" and options.raw_type is None:
        raise InputError(
            f"`--follow` takes a WAV, a Vallen .tradb, or raw binary with `--raw-type`, and {path.name} is none.",
            code="unsupported_format",
        )
    size, done_s = 0, 0.0
    while True:
        size, before = path.stat().st_size, size
        if size < before:
            raise InputError(f"{path.name} has shrunk: another recording has taken its place.", code="file_replaced")
        if size > before and (sound := _readable(path, options, size)):
            for piece in pieces_of(sound, speed, done_s):
                done_s = piece.end_s
                yield piece if speed else replace(piece, behind_s=sound.duration_s - done_s)
        time.sleep(_POLL_S)
        yield None


def _readable(source: "Path | _Bytes", options: RecordingOptions, size: int) -> ContinuousRecording | None:
    try:
        sound = open_recording(source, options)
    except InputError as error:
        if error.code == "empty_file" or (error.code == "damaged_file" and size < _HEADER_BYTES):
            return None
        raise
    assert isinstance(sound, ContinuousRecording)
    return sound


@dataclass(frozen=True)
class _Bytes:
    """A source in memory."""

    content: bytes
    name: str = PIPE_NAME

    @property
    def size(self) -> int:
        return len(self.content)

    def open(self) -> BinaryIO:
        return io.BytesIO(self.content)

    def path(self) -> Path:
        raise InputError(f"Only a WAV or raw binary can come on {PIPE_NAME}.", code="unsupported_format")

    def sha256(self) -> str:
        return sha256(self.content).hexdigest()


def _arrivals(pipe: BinaryIO) -> Iterator[bytes]:
    """What has come since the last call, which may be nothing. A thread does the waiting."""
    reads: queue.Queue[bytes | OSError] = queue.Queue(_READS_HELD)

    def pump() -> None:
        try:
            while content := pipe.read(_READ_BYTES):
                reads.put(content)
            reads.put(b"")
        except OSError as error:
            reads.put(error)

    threading.Thread(target=pump, daemon=True).start()
    while True:
        found: list[bytes | OSError] = []
        with suppress(queue.Empty):
            found.append(reads.get(timeout=0.1))
            while len(found) < _READS_HELD:
                found.append(reads.get_nowait())
        yield b"".join(each for each in found if isinstance(each, bytes))
        if found and isinstance(found[-1], OSError):
            raise found[-1]
        if found and not found[-1]:
            return


def _framing(start: bytes, options: RecordingOptions) -> tuple[bytes, int, int | None]:
    """A header that fits any number of frames, the bytes of a frame, and those of all the samples if it is known."""
    if options.raw_type is not None:
        frames = Frames(_Bytes(b""), 0, options.raw_channels, options.raw_type)
        return start[: options.raw_offset_bytes], frames.frame_bytes, None
    riff = read_riff(_Bytes(start))
    (frame_bytes,) = struct.unpack_from(f"{riff.order}H", riff.chunks[b"fmt "], 12)
    header = (start[: riff.data_offset - 4] + b"\xff" * 4).replace(b"ds64", b"JUNK", 1)
    return header, frame_bytes, riff.claimed_bytes if 0 < (riff.claimed_bytes or 0) < _LEAST_PLACEHOLDER else None


def follow_pipe(pipe: BinaryIO, options: RecordingOptions, speed: float | None) -> Iterator[Piece | None]:
    """A WAV or raw binary, to its end. ``pipe`` should be unbuffered, so that a read gives what has come."""
    arrivals, held = _arrivals(pipe), b""
    for content in arrivals:
        held += content
        if len(held) >= 16:
            if held[8:12] != b"WAVE" and options.raw_type is None:
                raise InputError(
                    f"No WAV comes on {PIPE_NAME}. For raw binary, give `--raw-type` and `--sample-rate-hz`.",
                    code="missing_option",
                )
            if _readable(_Bytes(held), options, len(held)):
                break
        yield None
    else:
        raise InputError(f"No samples came on {PIPE_NAME}.", code="empty_file")
    header, frame_bytes, claimed = _framing(held, options)
    held, done = held[len(header) :], 0
    # Behind a byte of header, raw samples cannot be mistaken for another format's signature.
    options = replace(options, raw_offset_bytes=1) if options.raw_type else options
    header = b"\0" if options.raw_type else header
    while True:
        length = len(held) if claimed is None else min(len(held), claimed - done * frame_bytes)
        length -= length % frame_bytes
        if sound := _readable(_Bytes(header + held[:length]), options, len(header) + length):
            segment = replace(sound.segments[0], start_s=done / sound.sample_rate_hz)
            yield from pieces_of(replace(sound, segments=(segment,)), speed)
            held, done = held[length:], done + sound.samples
        elif claimed is not None and claimed - done * frame_bytes < frame_bytes and len(held) > 8:
            if _TRAILER.match(held):
                yield from (None for _ in arrivals)
                return
            claimed = None  # The header is that of a file which has grown since.
        elif (more := next(arrivals, None)) is None:
            return
        else:
            held += more
            yield None
