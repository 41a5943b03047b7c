"""Routes for looking at a specimen: its waveform at any zoom, its hits and its load."""

import hashlib
import itertools
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from sqlalchemy import select
from typing_extensions import TypedDict

from rocksense.backend.files import StoredFile, stored_files, stored_recording
from rocksense.backend.http.routing import WithBackend, json_reply
from rocksense.backend.jobs.run import JobRun, Suspension, job
from rocksense.backend.runtime import Backend
from rocksense.backend.schemas import Body, Id, Job, RecordingRef, Reply, SpecimenBody
from rocksense.backend.specimens import snapshot_specimens
from rocksense.backend.tables.core import JobRow
from rocksense.errors import ConflictError, LimitError
from rocksense.formats.load_log import read_load_log
from rocksense.formats.model_file import Arrays
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.workflows import overview
from rocksense.workflows.clocks import shares_clock
from rocksense.workflows.inputs import InputSummary, RecordingInput, summarise

router = APIRouter(prefix="/v1/specimens/{specimen_id}", tags=["Specimens"])
Time = Annotated[float, Query(ge=-1e10, le=1e10, description="On the recording's clock.")]


class OverviewRequest(Body):
    recording: RecordingRef


class OverviewMade(TypedDict):
    result: Literal["recording.overview"]
    simulated: bool
    inputs: list[InputSummary]
    hits: int


class OverviewState(Reply):
    drawable: bool
    """The waveform can be asked for. Its hits may come later."""
    job: Job | None
    """What makes the overview and finds the hits, until both are there."""


@job("recording.overview", "ingest")
def make_overview(run: JobRun, params: OverviewRequest) -> OverviewMade:
    source = stored_recording(run.backend, params.recording)
    marks = overview.mark_hits(source, overview.outline(source, run), run)
    return OverviewMade(
        result="recording.overview",
        simulated=source.recording.simulated,
        inputs=summarise(source.sources),
        hits=len(marks.time_s),
    )


class _Viewer:
    """An open recording, and as much of its overview and hits as the feature cache has had so far."""

    def __init__(self, backend: Backend, source: RecordingInput) -> None:
        self.backend, self.source = backend, source
        self.outline: Arrays | None = None
        self.marks: overview.Marks | None = None

    def refresh(self) -> None:
        cache = JobRun(self.backend, "", lambda: False)
        with suppress(Suspension, LimitError):  # The job meets the same limit, and reports it.
            if self.outline is None:
                self.outline = overview.outline(self.source, cache)
            if self.marks is None:
                self.marks = overview.mark_hits(self.source, self.outline, cache)


@lru_cache(maxsize=4)
def _viewer(
    backend: Backend, files: tuple[StoredFile, ...], options: RecordingOptions, place: tuple[str, ...]
) -> _Viewer:
    """``place`` is in the key because a file that is deleted and uploaded again lies elsewhere."""
    return _Viewer(backend, RecordingInput(files, options))


def _open(backend: Backend, recording: RecordingRef) -> _Viewer:
    files = tuple(stored_files(backend, recording.file_ids))
    viewer = _viewer(backend, files, recording.options, tuple(file.part_keys[0] for file in files))
    viewer.refresh()
    return viewer


def _specimen(specimen_id: Id, backend: WithBackend) -> SpecimenBody:
    return snapshot_specimens(backend, [specimen_id])[0]


WithSpecimen = Annotated[SpecimenBody, Depends(_specimen)]


@router.get("/recording")
def describe_specimen_recording(specimen: WithSpecimen, backend: WithBackend) -> overview.RecordingHeader:
    """What the recording's header says."""
    return overview.describe(stored_recording(backend, specimen.recording).recording)


@router.get("/load", response_model=overview.LoadCourse)
def get_specimen_load(specimen: WithSpecimen, backend: WithBackend) -> Response:
    log_file, *recording = stored_files(backend, [specimen.load_log.file_id, *specimen.recording.file_ids])
    log = read_load_log(log_file, specimen.load_log.options)
    return json_reply(overview.load_course(log, shares_clock=shares_clock(log, log_file, recording)))


@router.get("/overview")
def get_specimen_overview(specimen: WithSpecimen, backend: WithBackend) -> OverviewState:
    """Whether the waveform can be drawn yet. The first to ask starts one job, which only fills the feature cache."""
    request = OverviewRequest(recording=specimen.recording)
    # A job that succeeded has lost its work if the file was deleted since. The next id then stands in.
    for turn in itertools.count():
        if (viewer := _open(backend, specimen.recording)).marks is not None:
            break
        job_id = hashlib.sha256(f"overview {turn} {request.model_dump_json()}".encode()).hexdigest()[:32]
        with backend.database.read() as session:
            row = session.scalar(select(JobRow).where(JobRow.id == job_id))
        row = row or make_overview.submit(backend, request, job_id=job_id)
        if row.status != "succeeded":
            return OverviewState(drawable=viewer.outline is not None, job=Job.model_validate(row))
    return OverviewState(drawable=True, job=None)


@router.get("/waveform", response_model=overview.WaveformView)
def get_specimen_waveform(
    specimen: WithSpecimen,
    backend: WithBackend,
    start_s: Time,
    end_s: Time,
    points: Annotated[int, Query(ge=2, le=overview.MAX_POINTS)] = 1000,
    channel: Annotated[int, Query(ge=1, le=2**16, description="Its place among the channels, from 1.")] = 1,
) -> Response:
    """Any stretch of the waveform, with its hits. It answers 409 until `overview` says that it is drawable."""
    viewer = _open(backend, specimen.recording)
    if viewer.outline is None:
        raise ConflictError("This recording's overview is not made yet. Ask for `overview` first.", code="no_overview")
    recording = viewer.source.recording
    return json_reply(
        overview.view(recording, viewer.outline, viewer.marks, start_s, end_s, points=points, channel=channel - 1)
    )
