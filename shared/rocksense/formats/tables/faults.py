"""What a parser's failure says of a table's file."""

from collections.abc import Iterator
from contextlib import contextmanager

from rocksense.errors import InputError
from rocksense.formats.recordings.faults import NOT_THE_FILES_FAULT


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Parsers answer a damaged file with any exception at all, and those in Rust with a panic."""
    try:
        yield
    except (*NOT_THE_FILES_FAULT, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        cause = str(error).partition("\n")[0][:100] or type(error).__name__
        raise InputError(
            f"{name} is damaged, locked with a password, or no {kind} ({cause}).", code="bad_table"
        ) from error
