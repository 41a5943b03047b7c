"""A recording that a logger split over numbered files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from rocksense.errors import InputError
from rocksense.formats.recordings.detection import open_file
from rocksense.formats.recordings.joining import join
from rocksense.formats.recordings.limits import MAX_PARTS, at_most
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import LocalFile, Source, SourceLike, as_source
from rocksense.science.recording import Recording

#: Endings that loggers give to parts, and people seldom to specimens: x_001, x-part2, x__2.
_LIKE_A_PART = re.compile(
    r"(.*?(?:\D(?=0\d\d)|^(?=0\d\d)|(?:part|seg|segment|chunk)[-_ ]?|__))(\d{1,9})", re.IGNORECASE
)


def find_sources(sources: SourceLike | Sequence[SourceLike]) -> list[Source]:
    """The files meant. A path whose name has a * and is no file stands for the files that match, as in "run_*.wav"."""
    found: list[Source] = []
    for each in sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]:
        if isinstance(each, str | PurePath) and "*" in (path := Path(each)).name and not path.exists():
            found += [LocalFile(match) for match in sorted(path.parent.glob(path.name))] or [as_source(each)]
        else:
            found.append(as_source(each))
    return found


def _numbers(sources: Sequence[Source]) -> list[int]:
    """Each file's number: the digits in which the names differ. The first part may have none, as in x.DTA, x__2.DTA."""
    stems = [PurePath(source.name).stem.casefold() for source in sources]
    bare = min(stems, key=len)
    endings = [re.fullmatch(rf"{re.escape(bare)}\D+(\d{{1,18}})\)?", stem) for stem in stems]
    if sum(map(bool, endings)) == len(stems) - 1:
        lowest = min(int(ending[1]) for ending in endings if ending)
        return [int(ending[1]) if ending else min(lowest - 1, 1) for ending in endings]
    pieces = [re.split(r"(\d{1,18})", stem) for stem in stems]
    if len({tuple(each[::2]) for each in pieces}) == 1:
        columns = [[int(digits) for digits in column] for column in zip(*(each[1::2] for each in pieces), strict=True)]
        differing = [column for column in columns if len(set(column)) > 1]
        if differing and len(set(differing[-1])) == len(stems):
            # Names may carry a time beside the number. Then the number is the one that counts in ones.
            counting = [each for each in differing if sorted(each) == list(range(min(each), min(each) + len(each)))]
            if len(differing) == 1 or counting:
                return (counting or differing)[-1]
    raise InputError(
        f"{sources[0].name} and {sources[-1].name} are not numbered parts of one recording, such as run_001.wav and "
        "run_002.wav. Give one recording at a time.",
        code="not_parts",
    )


def _neighbour_note(source: Source) -> tuple[str, ...]:
    """One part alone is read alone, since its neighbour may be another specimen; but the user is told."""
    if not isinstance(source, LocalFile) or not (found := _LIKE_A_PART.fullmatch(source.location.stem)):
        return ()
    suffix = source.location.suffix
    following = f"{found[1]}{int(found[2]) + 1:0{len(found[2])}}{suffix}"
    if not source.location.with_name(following).is_file():
        return ()
    return (f"Only {source.name} was read. If {following} continues it, name every part, as in {found[1]}*{suffix}.",)


def open_parts(sources: SourceLike | Sequence[SourceLike], options: RecordingOptions) -> Recording:
    files = find_sources(sources)
    if not files:
        raise InputError("A recording needs at least one file.")
    at_most(MAX_PARTS, len(files), "parts", files[0].name)
    if len(files) == 1:
        recording = open_file(files[0], options)
        return replace(recording, notes=recording.notes + _neighbour_note(files[0]))
    numbered = sorted(zip(_numbers(files), files, strict=True), key=lambda pair: pair[0])
    numbers = [number for number, _ in numbered]
    if len(set(numbers)) < len(numbers):
        raise InputError(f"Two parts of {files[0].name} have the same number.", code="not_parts")
    return join([open_file(source, options) for _, source in numbered], numbers)
