"""The feature workers' one job."""

from rocksense.backend.files import opened_recording
from rocksense.backend.jobs.chunks import BULK_QUEUE, KIND, PROMPT_QUEUE, Chunk
from rocksense.backend.jobs.run import JobRun, job
from rocksense.formats.model_file import pack_arrays


@job(KIND, PROMPT_QUEUE, BULK_QUEUE)
def extract(run: JobRun, chunk: Chunk) -> bytes:
    extraction = chunk.load_extraction()
    recording = opened_recording(run.backend, chunk.recording)
    return pack_arrays(extraction.run(recording, chunk.span, lambda done: run.progress(extraction.title, done)))
