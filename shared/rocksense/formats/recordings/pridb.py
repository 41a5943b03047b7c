"""Vallen .pridb: each hit's features, and the parametric inputs, such as the load."""

import re

import numpy as np

from rocksense.formats.recordings import hit_lists
from rocksense.formats.recordings import vallen_database as vallen
from rocksense.formats.recordings.channels import VOLTS, calibrate
from rocksense.formats.recordings.faults import cut_short, damaged, parsing
from rocksense.formats.recordings.options import RecordingOptions
from rocksense.formats.source import Source
from rocksense.science.recording import Channel, Floats, HitRecording, Parametric

_HIT = 2
#: Each stored feature: its name in ``Hits``, the unit that the file must state, and the factor from that unit.
_FEATURES = {
    "Amp": ("amplitude_db", "[µV]", 1.0),
    "Thr": ("threshold_db", "[µV]", 1.0),
    "RiseT": ("rise_time_s", "[µs]", 1e-6),
    "Dur": ("duration_s", "[µs]", 1e-6),
    "Eny": ("energy_v2s", "[eu]", 1e-14),
    "Counts": ("counts", None, 1.0),
}


def read(source: Source, options: RecordingOptions) -> HitRecording:
    name = source.name
    with vallen.connect(source) as database:
        present = vallen.columns_of(database, "ae_data", name)
        inputs = [column for column in present if re.fullmatch(r"PA[0-9]", column)]
        stored = [column for column in _FEATURES if column in present]
        table = vallen.scan(database, "ae_data", ["SetType", "Time", "Chan", "ParamID", *stored, *inputs], source)
        time_s = table["Time"] / vallen.ticks_a_second(database, "ae", name)
        fields = {row["field"]: row for row in vallen.small_table(database, "ae_fieldinfo", name)}
        parameters = vallen.small_table(database, "ae_params", name)

    def in_stated_unit(column: str) -> Floats:
        field = fields.get(column, {})
        values = table[column] * float(field.get("Factor") or 1.0)
        if field.get("Parameter"):
            values *= vallen.per_row(parameters, field["Parameter"], table["ParamID"])
        return values

    is_hit, features, parametrics = table["SetType"] == _HIT, {}, dict[str, Parametric]()
    with parsing(name), np.errstate(all="ignore"):
        for column in stored:
            feature, unit, factor = _FEATURES[column]
            if (stated := fields.get(column, {}).get("Unit") or None) != unit:
                raise damaged(name, f"it gives {column} in {stated}, not {unit}")
            values = in_stated_unit(column)[is_hit] * factor
            features[feature] = 20 * np.log10(values) if feature.endswith("_db") else values
        for column in inputs:
            unit = str(fields.get(column, {}).get("Unit") or "").strip("[]")
            parametrics |= hit_lists.parametric(column, time_s, in_stated_unit(column), unit or None)
    numbers = hit_lists.choose_numbers(table["Chan"][is_hit], options, name)
    missing = vallen.missing_bytes(source)
    return HitRecording(
        name=name,
        format="pridb",
        channels=tuple(calibrate(Channel(str(number), VOLTS), options, name) for number in numbers),
        hits=hit_lists.gather(time_s[is_hit], table["Chan"][is_hit], numbers, name, **features),
        parametrics=parametrics,
        notes=(cut_short(name, f"{is_hit.sum():,} hits", f"what its last {missing:,} bytes held"),) if missing else (),
    )
