"""Refusing a bad setting, under the name of its option. This module imports nothing heavy."""

from collections.abc import Sequence

from rocksense.errors import InputError


def _refusal(name: str, allowed: str, value: object) -> InputError:
    return InputError(f"`--{name.replace('_', '-')}` must be {allowed}, not {value!r}.", code="bad_setting")


def check_range(name: str, value: float | None, low: float, high: float) -> None:
    """Both ends are allowed, and so is None, a setting that is not given. NaN is not."""
    if value is not None and not low <= value <= high:
        raise _refusal(name, f"from {low:.10g} to {high:.10g}", value)


def check_ranges(settings: object, **ranges: tuple[float, float]) -> None:
    """``check_range`` on each named field."""
    for name, (low, high) in ranges.items():
        check_range(name, getattr(settings, name), low, high)


def check_choice(name: str, value: object, choices: Sequence[str | None]) -> None:
    """None among ``choices`` makes the setting optional."""
    if value not in choices:
        raise _refusal(name, f"one of {', '.join(filter(None, choices))}", value)
