"""Every error that rocksense raises on purpose.

A message is a sentence or two that names the cause and what to change. It writes an option as the CLI spells it,
in backticks (`--sample-rate-hz`); the HTTP layer respells that as the request's field.
"""


class RocksenseError(Exception):
    """The root. ``code`` is stable, and is what an HTTP client sees."""

    code = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code


class InputError(RocksenseError, ValueError):
    """A file, table or setting that cannot give the result asked for."""

    code = "bad_input"


class LimitError(InputError):
    """Input past a stated limit of size."""

    code = "too_large"


class NotFoundError(RocksenseError):
    """Something named that does not exist."""

    code = "not_found"


class ConflictError(RocksenseError):
    """A request that the present state of a resource does not allow."""

    code = "conflict"


class SetupError(RocksenseError):
    """Something that this installation lacks, such as torch or ResNet's weights."""

    code = "not_set_up"


class UnavailableError(RocksenseError):
    """A server that rocksense depends on does not answer; the same call may work later."""

    code = "unavailable"
