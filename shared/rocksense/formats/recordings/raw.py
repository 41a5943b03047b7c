"""Raw binary, in the layout that the user states."""

from rocksense.formats.recordings.channels import stated
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.recordings.samples import Frames, side_by_side
from rocksense.formats.source import Source
from rocksense.science.recording import ContinuousRecording


def read(source: Source, options: RecordingOptions) -> ContinuousRecording:
    coding = str(options.raw_type)
    frames = Frames(source, options.raw_offset_bytes, options.raw_channels, coding, options.raw_big_endian)
    samples, spare = divmod(source.size - frames.offset, frames.frame_bytes)
    described = frames.describe()
    left_out = (
        f"The last {spare} bytes of {source.name} are less than a sample of every channel, and were left out. "
        "Either the file was cut short or its layout is not the one given."
    )
    return side_by_side(
        source,
        options,
        stored=[stated(each.name, None) for each in described] if "float" in coding else described,
        samples=samples,
        rate_hz=None,
        read=frames.read,
        format="raw",
        notes=(left_out,) if spare else (),
    )
