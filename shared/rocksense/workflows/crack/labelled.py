"""From a CLIPS table to labelled feature vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from rocksense.errors import InputError, LimitError
from rocksense.formats.model_file import Arrays
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source, as_source
from rocksense.formats.tables.options import TableOptions
from rocksense.formats.tables.row_error import RowError
from rocksense.science.crack.settings import MAX_CLIPS, EventSettings, Recipe
from rocksense.workflows.crack.events import plan
from rocksense.workflows.crack.extractions import Clips, Events, Sound, as_sound, position_of
from rocksense.workflows.extraction import Extraction, Runner, join
from rocksense.workflows.inputs import RecordingInput, as_recording


@dataclass(frozen=True)
class ClipRow:
    """One row of CLIPS.

    Without ``start_s`` the label goes to every event of the recording. With it, the row is one clip; but if one of
    those events begins within half a clip, the row relabels that event, or excludes it where ``label`` is None. A row
    that ``corrects`` does the same to the clip of an earlier row.
    """

    recording: RecordingInput
    label: str | None
    specimen: str | None = None
    start_s: float | None = None
    corrects: bool = False


ClipsLike = str | Path | Sequence[ClipRow]


@dataclass
class Listing:
    """The usable rows by recording, and why the others are not."""

    rows: dict[RecordingInput, list[ClipRow]] = field(default_factory=dict)
    tables: list[Source] = field(default_factory=list)
    problems: list[tuple[RowError, str]] = field(default_factory=list)  # Each with its code.
    notes: list[str] = field(default_factory=list)

    @property
    def sounds(self) -> list[Sound]:
        return [as_sound(source.recording) for source in self.rows]

    @property
    def files(self) -> list[Source]:
        return [file for source in self.rows for file in source.sources]

    @property
    def labels(self) -> list[str]:
        return sorted({row.label for rows in self.rows.values() for row in rows if row.label is not None})

    @property
    def errors(self) -> list[RowError]:
        return sorted((error for error, _ in self.problems), key=lambda error: error["row"])

    def leave_out(self, number: int, column: str, value: object, cause: InputError) -> None:
        where = f"{self.tables[0].name}, row" if self.tables else "Row"
        error = RowError(row=number, column=column, value=str(value), message=f"{where} {number}: {cause}")
        self.problems.append((error, cause.code))

    def refuse(self, message: str, code: str) -> InputError:
        """Too little is left. If bad rows are why, the first of them is the cause to name."""
        if not self.problems:
            return InputError(message, code=code)
        error, code = self.problems[0]
        return InputError(f"{error['message']} {message}", code=code)


def _read(
    path: Path, table_options: TableOptions | None, options: RecordingOptions | None, into: Listing
) -> list[tuple[int, ClipRow]]:
    """Each row with its number, as a spreadsheet shows it."""
    from rocksense.formats.tables import CLIPS, read_table
    from rocksense.formats.tables.lists import listed_path

    into.tables.append(as_source(path))
    table = read_table(into.tables[0], CLIPS, table_options)
    into.problems += [(error | {"message": f"{table.name}: {error['message']}"}, "bad_cell") for error in table.errors]
    into.notes += table.notes
    specimens = table.text("specimen") if "specimen" in table else [None] * len(table)
    sources: dict[str, RecordingInput] = {}
    rows = []
    for number, name, label, specimen, start_s in zip(
        table.rows, table.text("recording"), table.text("label"), specimens, table.numbers["start_s"], strict=True
    ):
        try:
            if name not in sources:
                location = listed_path(path, name)
                sources[name] = as_recording(location.resolve() if location.exists() else location, options)
            row = ClipRow(sources[name], label, specimen, None if math.isnan(start_s) else float(start_s))
            rows.append((int(number), row))
        except InputError as error:
            into.leave_out(int(number), "recording", name, error)
    return rows


def list_clips(
    clips: ClipsLike, table_options: TableOptions | None, options: RecordingOptions | None, known: Sequence[str] = ()
) -> Listing:
    """Labels that differ only in case are one: spelled as in ``known``, or else as first written."""
    listing = Listing()
    rows = (
        _read(Path(clips), table_options, options, listing) if isinstance(clips, str | Path) else [*enumerate(clips, 1)]
    )
    if len(rows) > MAX_CLIPS:
        raise LimitError(f"There are {len(rows):,} clips, and the limit is {MAX_CLIPS:,}.")
    spellings = {label.casefold(): label for label in ("tensile", "shear", *known)}
    opened: dict[RecordingInput, RecordingInput] = {}
    unreadable: dict[RecordingInput, InputError] = {}
    for number, row in rows:
        source = opened.setdefault(row.recording, row.recording)
        try:
            sound = unreadable.get(source) or as_sound(source.recording)
        except InputError as error:
            sound = unreadable[source] = error
        if isinstance(sound, InputError):
            listing.leave_out(number, "recording", source.sources[0].name, sound)
            continue
        try:
            if row.start_s is not None:
                position_of(sound, row.start_s)
        except InputError as error:
            listing.leave_out(number, "start_s", row.start_s, error)
            continue
        label = row.label and spellings.setdefault(row.label.casefold(), row.label)
        listing.rows.setdefault(source, []).append(replace(row, recording=source, label=label))
    if not listing.labels:
        raise listing.refuse("There are no labelled clips.", "no_clips")
    return listing


@dataclass(frozen=True)
class Labelled:
    """A clip a row. ``source`` indexes the listing's recordings, and ``detected`` tells if we cut any."""

    rows: Arrays
    source: list[int]
    labels: list[str]
    specimens: list[str | None]
    detected: bool


def _of_one_recording(
    sound: Sound, rows: list[ClipRow], found: Arrays | None, given: Arrays, reach_s: float
) -> tuple[Arrays, list[ClipRow]]:
    """The clips that count, and the row that labels each."""
    whole = [row for row in rows if row.start_s is None and row.label is not None]
    if len({row.label for row in whole}) > 1:
        raise InputError(
            f"{sound.name} is labelled both {whole[0].label!r} and {whole[-1].label!r}. Give such rows a start_s.",
            code="conflicting_labels",
        )
    arrays, events = (join([found, given]), len(found["start"])) if found else (given, 0)
    labelling: list[ClipRow | None] = [*whole[:1] * events]
    starts = arrays["start_s"].copy()
    for index, row in enumerate((row for row in rows if row.start_s is not None), events):
        distances = np.abs(starts[: index if row.corrects else events] - starts[index])
        target = int(distances.argmin()) if distances.min(initial=np.inf) <= reach_s else index
        labelling.append(None)
        earlier = labelling[target] or (whole[0] if whole else row)
        labelling[target] = replace(row, specimen=row.specimen or earlier.specimen)
        if target != index:
            starts[index] = np.inf
    kept = [(index, row) for index, row in enumerate(labelling) if row and row.label is not None]
    return {name: array[[index for index, _ in kept]] for name, array in arrays.items()}, [row for _, row in kept]


def gather(listing: Listing, recipe: Recipe, settings: EventSettings, runner: Runner) -> Labelled:
    plans: dict[RecordingInput, list[Extraction]] = {}
    for (source, rows), sound in zip(listing.rows.items(), listing.sounds, strict=True):
        positions = tuple(position_of(sound, row.start_s) for row in rows if row.start_s is not None)
        whole = any(row.start_s is None and row.label is not None for row in rows)
        plans[source] = [
            *(plan(source, recipe, settings, described=True) if whole else []),
            Clips(replace(recipe, lead_samples=0), True, positions),
        ]
        if len(plans[source]) > 2 and sound.kind == "continuous" and sound.samples > MAX_CLIPS * recipe.clip_samples:
            raise LimitError(f"{sound.name} has more than {MAX_CLIPS:,} sections to learn from. Use `--cut` events.")
    extracted = iter(runner.extract([(source, each) for source, passes in plans.items() for each in passes]))
    parts, sources, labelling = [], [], []
    for index, ((source, rows), sound) in enumerate(zip(listing.rows.items(), listing.sounds, strict=True)):
        *found, given = (next(extracted) for _ in plans[source])
        arrays, labelled_by = _of_one_recording(
            sound, rows, join(found) if found else None, given, recipe.clip_ms / 2e3
        )
        if found and not sum(len(part["time_s"]) for part in found):
            listing.notes.append(f"No events were found in {sound.name}.")
        listing.notes += sound.notes
        parts.append(arrays)
        sources += [index] * len(labelled_by)
        labelling += labelled_by
    joined = join(parts)
    if padded := int(joined["padded"].sum()):
        listing.notes.append(f"{padded:,} of the clips run past the end of their file or hit, and were padded.")
    if clipped := int(joined["clipped"].sum()):
        listing.notes.append(f"{clipped:,} of the clips saturated the recorder, which distorts their spectra.")
    detected = any(isinstance(each, Events) for passes in plans.values() for each in passes)
    return Labelled(
        joined, sources, [str(row.label) for row in labelling], [row.specimen for row in labelling], detected
    )
