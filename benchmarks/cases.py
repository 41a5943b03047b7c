"""Every feature on a small and a large input, in the words of each interface. The tests use other seeds."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from benchmarks import by_page
from benchmarks.failure import PEER as LIBROSA
from benchmarks.failure import write_test
from benchmarks.liability import PEER as PANDAS
from benchmarks.liability import samples
from rocksense import crack, failure, hits, liability, read_model
from rocksense.formats.load_log import write_load_log
from rocksense.science.simulation import crack_sounds
from rocksense.workflows.crack.examples import write_simulated
from rocksense.workflows.recordings import inspect
from tests.liability_curves import known_curve, with_noise

MFCCS_ALONE = [sys.executable, "-c", f"{LIBROSA}\nimport sys\nfor path in sys.argv[1:]: mfccs(path)"]
SEED = 7100


@dataclass
class Case:
    """``body`` makes the route's request from a function that uploads a path. ``peer`` is a script's command."""

    name: str
    library: Callable
    command: list
    route: str
    body: Callable
    page: Callable | None = None
    peer: list | None = None


def _sound(path, upload):
    return {"recording": {"file_ids": [upload(path)]}}


def recordings(folder, models, seconds):
    wav, size, model = write_test(folder / "test.wav", seconds, SEED), f"{seconds} s at 1 MHz", models["failure"]
    sound, model_id = partial(_sound, wav), read_model(model).id
    yield Case(f"`inspect`, {size}", partial(inspect, wav), ["inspect", wav], "/v1/inspections", sound)
    yield Case(
        f"`hits`, {size}",
        partial(hits.find_hits, wav, hits.HitSettings(threshold_db=76)),
        ["hits", wav, "--threshold-db", 76],
        "/v1/hits",
        lambda upload: sound(upload) | {"settings": {"threshold_db": 76}},
        lambda page: by_page.hits(page, wav, 76),
    )
    yield Case(
        f"`failure features`, {size}",
        partial(failure.features, wav),
        ["failure", "features", wav, "-o", folder / "features.csv"],
        "/v1/failure/features",
        sound,
        peer=[*MFCCS_ALONE, wav],
    )
    yield Case(
        f"`failure predict`, {size}",
        partial(failure.predict, wav, model),
        ["failure", "predict", wav, "--model", model],
        "/v1/failure/predictions",
        lambda upload: sound(upload) | {"model_id": model_id},
        lambda page: by_page.failure_predict(page, wav, model_id),
        [*MFCCS_ALONE, wav],
    )


def specimens(folder, models, seconds):
    wavs = [write_test(folder / f"s{each}.wav", seconds * (0.75 + 0.1 * each), SEED + each) for each in range(6)]
    table, size, model = folder / "specimens.csv", f"six tests of {seconds} s", models["failure"]
    rows = "".join(f"{wav.stem},{wav.name},{wav.stem}.csv,0\n" for wav in wavs)
    table.write_text(f"specimen,recording,load_log,clock_offset_s\n{rows}")

    def body(upload):
        logs = [{"load_log": {"file_id": upload(wav.with_suffix(".csv"))}, "clock_offset_s": 0} for wav in wavs]
        return {"specimens": [{"name": w.stem} | _sound(w, upload) | log for w, log in zip(wavs, logs, strict=True)]}

    yield Case(
        f"`failure train`, {size}",
        partial(failure.train, table),
        ["failure", "train", table, "-o", folder / "new.model"],
        "/v1/failure/trainings",
        body,
        lambda page: by_page.failure_train(page, wavs),
        [*MFCCS_ALONE, *wavs],
    )
    yield Case(
        f"`failure evaluate`, {size}",
        partial(failure.evaluate, table, model),
        ["failure", "evaluate", table, "--model", model],
        "/v1/failure/evaluations",
        lambda upload: body(upload) | {"model_id": read_model(model).id},
        peer=[*MFCCS_ALONE, *wavs],
    )


def grades(folder, _, rows):
    samples(rows + 1).head(rows).with_row_index("sample").write_csv(table := folder / "indices.csv")
    yield Case(
        f"`liability grade`, {rows:,} rows",
        partial(liability.grade, table),
        ["liability", "grade", table, "-o", folder / "grades.csv"],
        "/v1/liability/table-grades",
        lambda upload: {"table": {"file_id": upload(table)}},
        lambda page: by_page.grade(page, table),
        [*PANDAS, table, folder / "peer.csv"],
    )


def curves(folder, _, rate_hz):
    time_s, load, travel = known_curve(wet=2.5, ke=4, rate_hz=rate_hz)
    write_load_log(curve := folder / "curve.csv", time_s, *with_noise(load, travel, SEED), simulated=True)
    yield Case(
        f"`liability indices`, {len(load):,} readings",
        partial(liability.indices, curve, liability.Shape(diameter_mm=50)),
        ["liability", "indices", curve, "--diameter-mm", 50],
        "/v1/liability/indices",
        lambda upload: {"curve": {"file_id": upload(curve)}, "shape": {"diameter_mm": 50}},
        lambda page: by_page.indices(page, curve, 50),
    )


def studies(folder, _, rows):
    """The labels are the default model's, which is enough to time the fitting."""
    samples(rows).write_csv(table := folder / "graded.csv")
    samples(rows).with_columns(grade=pl.Series([row["grade"] for row in liability.grade(table)["rows"]])).write_csv(
        table
    )

    def body(upload):
        return {"table": {"file_id": upload(table)}, "settings": {"repeats": 1}}

    yield Case(
        f"`liability train`, {rows} rows, one shuffle",
        partial(liability.train, table, liability.TrainSettings(repeats=1)),
        ["liability", "train", table, "--repeats", 1, "-o", folder / "new.model"],
        "/v1/liability/trainings",
        body,
        lambda page: by_page.study(page, table, 1, "Train"),
    )
    yield Case(
        f"`liability compare`, {rows} rows, one shuffle",
        partial(liability.compare, table, liability.CompareSettings(repeats=1)),
        ["liability", "compare", table, "--repeats", 1],
        "/v1/liability/comparisons",
        body,
        lambda page: by_page.study(page, table, 1, "Compare all models"),
    )


def clips(folder, models, count):
    labels = {folder / f"c{each}.wav": ("tensile", "shear")[each % 2] for each in range(6)}
    for seed, (wav, label) in enumerate(labels.items(), SEED):
        write_simulated(wav, crack_sounds.one_kind_test(label, count // 6, count / 36, seed), count / 36, seed)
    table, size, model = folder / "clips.csv", f"{count} events", models["crack"]
    table.write_text("recording,label,specimen\n" + "".join(f"{w.name},{k},{w.stem}\n" for w, k in labels.items()))
    model_id = read_model(model).id

    def body(upload):
        return {"clips": [_sound(w, upload) | {"label": label, "specimen": w.stem} for w, label in labels.items()]}

    yield Case(
        f"`crack train`, {size}",
        partial(crack.train, table),
        ["crack", "train", table, "-o", folder / "new.model"],
        "/v1/crack/trainings",
        body,
        lambda page: by_page.crack_clips(page, [*labels, table]),
    )
    yield Case(
        f"`crack evaluate`, {size}",
        partial(crack.evaluate, table, model),
        ["crack", "evaluate", table, "--model", model],
        "/v1/crack/evaluations",
        lambda upload: body(upload) | {"model_id": model_id},
        lambda page: by_page.crack_clips(page, [*labels, table], model_id),
    )


def cracks(folder, models, seconds):
    times = crack_sounds.scatter(2 * seconds, 1, seconds - 1, np.random.default_rng(SEED))
    events = [crack_sounds.Event(time_s, ("tensile", "shear")[index % 2], 25) for index, time_s in enumerate(times)]
    write_simulated(wav := folder / "test.wav", events, seconds, SEED, channels=2)
    model_id = read_model(models["crack"]).id
    yield Case(
        f"`crack predict`, {seconds} s of 192 kHz stereo",
        partial(crack.predict, wav, models["crack"]),
        ["crack", "predict", wav, "--model", models["crack"]],
        "/v1/crack/predictions",
        lambda upload: _sound(wav, upload) | {"model_id": model_id},
        lambda page: by_page.crack_predict(page, wav, model_id),
    )


#: Each maker of cases, with its small and its large size.
SIZES = {
    recordings: (5, 300),
    specimens: (4, 50),
    grades: (100, 100_000),
    curves: (1000, 100_000),
    studies: (60, 300),
    clips: (60, 600),
    cracks: (10, 300),
}
