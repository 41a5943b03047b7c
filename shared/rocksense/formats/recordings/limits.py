"""The sizes past which a recording is refused. docs/recordings.md states them for users."""

from rocksense.errors import LimitError

MIN_RATE_HZ = 1e-3
MAX_RATE_HZ = 1e10
MAX_CHANNELS = 256
MAX_PARTS = 10_000
MAX_ARRAYS = 10_000
#: The samples of one file, whether they are there or only claimed: 69 hours of one 16-bit channel at 1 MHz.
MAX_FILE_BYTES = 500 * 10**9
#: For what cannot be read in blocks, and so is held in memory.
MAX_UNPACKED_BYTES = 2 * 10**9
#: Measured signals compress a few times over, and deflated zeros a thousand times.
MAX_PACKING_RATIO = 200
#: Below this size, any ratio is harmless.
SMALL_BYTES = 64 * 10**6
MAX_HITS = 20_000_000
MAX_WAVEFORM_SAMPLES = 2**24
MAX_SEGMENTS = 100_000


def at_most(limit: int, count: int, what: str, name: str) -> None:
    if count > limit:
        raise LimitError(f"{name} has, or claims to have, {count:,} {what}. The limit is {limit:,}.")


def check_packing(unpacked: int, packed: int, name: str, harmless: int = SMALL_BYTES) -> None:
    """Refuse a compression bomb by its stated sizes, before any of it is unpacked."""
    if unpacked > max(harmless, MAX_PACKING_RATIO * packed):
        raise LimitError(
            f"{name} would unpack from {packed:,} to {unpacked:,} bytes, as no measured signal does. "
            f"The limit is {MAX_PACKING_RATIO} times."
        )
