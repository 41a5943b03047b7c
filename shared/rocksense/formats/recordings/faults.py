"""The errors and notes that every format shares."""

from collections.abc import Iterator
from contextlib import contextmanager

from rocksense.errors import InputError, RocksenseError

#: A missing library or a store that does not answer must not make a good file pass for a damaged one.
NOT_THE_FILES_FAULT = (RocksenseError, ImportError, PermissionError, FileNotFoundError, ConnectionError, TimeoutError)


def damaged(name: str, cause: str) -> InputError:
    return InputError(f"{name} is damaged: {cause}.", code="damaged_file")


def empty(name: str, what: str = "samples") -> InputError:
    return InputError(f"{name} is empty: it holds no {what}.", code="empty_file")


def contradicted(option: str, name: str, fact: str) -> InputError:
    return InputError(f"`{option}` contradicts {name}, which {fact}. Leave the option out.", code="conflicting_option")


def unsafe(name: str, what: str) -> InputError:
    return InputError(f"{name} is refused: it holds {what}, and only plain data is read.", code="unsafe_file")


def cut_short(name: str, kept: str, lost: str = "the rest") -> str:
    return f"{name} was cut short: {kept} could be read, and {lost} is lost."


@contextmanager
def parsing(name: str) -> Iterator[None]:
    """Blame the file for whatever a format's library raises: they use every class, bare Exception included."""
    try:
        yield
    except (*NOT_THE_FILES_FAULT, MemoryError):
        raise
    except Exception as error:
        raise damaged(name, str(error)[:200].strip().rstrip(".") or type(error).__name__) from error
