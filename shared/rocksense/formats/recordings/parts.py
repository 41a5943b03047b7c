from collections.abc import Sequence

from rocksense.formats.recordings.detection import open_file
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import SourceLike, as_source
from rocksense.science.recording import Recording


def open_parts(sources: SourceLike | Sequence[SourceLike], options: RecordingOptions) -> Recording:
    (one,) = sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]
    return open_file(as_source(one), options)
