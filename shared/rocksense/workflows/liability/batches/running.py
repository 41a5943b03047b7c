"""Running a batch.

A run reads the whole table, and passes over each key that its batch already has a result for. So resuming needs no
place in the source, whatever the key's type and whatever changed meanwhile, and no key gets two results in a batch.
"""

import hashlib
import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, cast

import numpy as np

from rocksense.errors import LimitError
from rocksense.formats.databases.connection import connect, shown
from rocksense.formats.databases.reading import Relation, key_text
from rocksense.science.liability.standard import Standard, weighted_vote
from rocksense.workflows.extraction import LOCAL, Runner
from rocksense.workflows.liability.batches.ledger import PAGE_ROWS, Batch, Claim, KeyFault, Ledger, NewResult
from rocksense.workflows.liability.batches.source import Columns, MineSource
from rocksense.workflows.liability.batches.tables import MAX_ROWS
from rocksense.workflows.liability.columns import Choices, Coded, to_lines
from rocksense.workflows.liability.grading import grade_samples
from rocksense.workflows.liability.model import AnyModel, LiabilityModel, as_model
from rocksense.workflows.liability.rulings import MAX_KEY_LENGTH
from rocksense.workflows.liability.samples import Samples, from_cells

_COUNTS = ("stored", "strong", "weak", "none", "no_grade", "review", "bad", "unchanged", "without_key")
_MOST_ERRORS = 100
_BLANK = (None,) * 4


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


@dataclass
class _Run:
    ledger: Ledger
    claim: Claim
    columns: Columns
    model: LiabilityModel
    standard: Standard
    #: Goes into each row's fingerprint, so that a new model or unit makes every row a changed one.
    salt: str
    only_changed: bool
    #: The repeated keys that earlier pages had.
    met: set[str] = field(default_factory=set)
    #: The key that ended the page before.
    last_key: str | None = None

    def grade(
        self, cells: dict[str, Sequence[Any]], fingerprints: dict[str, str], repeated: set[str | None]
    ) -> list[NewResult]:
        """A result for every key. A row that cannot be read is graded as if nothing were known of it."""
        batch, keys = self.claim.batch, list(cells)
        samples = from_cells(list(cells.values()), self.columns.options)
        low, high = np.zeros((4, len(keys))), np.full((4, len(keys)), np.inf)
        low[:, samples.rows - 1], high[:, samples.rows - 1] = samples.low, samples.high
        faults = dict.fromkeys(repeated.intersection(keys), f"More than one row has this {self.columns.names[0]}.")
        for error in samples.errors:
            key, cause = keys[error["row"] - 1], error["message"].partition(", ")[2]
            faults[key] = f"{faults.get(key, '')} {cause[0].upper()}{cause[1:]}".strip()
        places = batch["counts"]["stored"] + np.arange(1, len(keys) + 1)
        graded, columns = grade_samples(Samples(places, low, high, {"key": keys}), self.model, self.standard)
        columns["error"] = [faults.get(key) for key in keys]
        for name, value in (("batch_id", batch["id"]), ("model_id", self.model.file.id)):
            columns[name] = Coded(np.zeros_like(places), Choices([value]))
        for name, count in {**graded["counts"], "stored": len(keys), "bad": len(faults)}.items():
            batch["counts"][name] += cast(int, count)
        self.report({key: faults[key] for key in keys if key in faults})
        review = cast(Coded, columns["review"]).codes.astype(bool).tolist()
        return list(map(NewResult, keys, map(fingerprints.__getitem__, keys), review, to_lines(columns, len(keys))))

    def report(self, faults: dict[str, str]) -> None:
        errors = self.claim.batch["errors"]
        errors += [KeyFault(key=key, message=f"Key {key}: {cause}") for key, cause in faults.items()]
        del errors[_MOST_ERRORS:]

    def take(self, page: Sequence[Sequence[Any]], repeated: set[str | None]) -> Counter[str]:
        """Store what this page needs, and count the rows that needed nothing."""
        passed: Counter[str] = Counter()
        cells: dict[str, Sequence[Any]] = {}
        for row in page:
            key = key_text(row[0])
            if key is None or len(key) > MAX_KEY_LENGTH or "\0" in key:
                passed["without_key"] += 1
                continue
            if key in self.met:
                continue
            if key in cells:  # The database tells them apart, by type or by padding, and their texts are the same.
                repeated.add(key)
            elif key == self.last_key:
                self.report({key: f"More than one row has this {self.columns.names[0]}. Only the first was graded."})
                continue
            cells[key] = _BLANK if key in repeated else row[1:]
        self.met |= cells.keys() & repeated
        self.last_key = key_text(page[-1][0])
        fingerprints = {key: _digest(self.salt, key in repeated, *each) for key, each in cells.items()}
        known = self.ledger.known(self.claim.batch["source_id"], list(cells))
        for key, (fingerprint, result_id) in known.items():
            if self.claim.stored(result_id):
                del cells[key]
            elif self.only_changed and fingerprint == fingerprints[key]:
                del cells[key]
                passed["unchanged"] += 1
        if cells:
            replaced = [key for key in cells if key in known]
            self.ledger.store(self.claim, self.grade(cells, fingerprints, repeated), replaced)
        return passed

    def read(self, relation: Relation, runner: Runner) -> None:
        batch, key = self.claim.batch, self.columns.names[0]
        total, repeated, passed = relation.count(), relation.repeated(key), Counter[str]()
        if total >= MAX_ROWS // 2:
            raise LimitError(f"The table has {total:,} rows, and a batch takes under {MAX_ROWS // 2:,}.")
        with closing(relation.pages(self.columns.names, PAGE_ROWS)) as pages:
            for number, page in enumerate(pages):
                runner.progress("Grading", min(number * PAGE_ROWS / max(total, 1), 1.0))
                passed += self.take(page, repeated)
        batch["counts"] |= passed
        if keyless := passed["without_key"]:
            message = (
                f"Rows that have no result because {key} is null or over {MAX_KEY_LENGTH} characters: {keyless:,}."
            )
            batch["errors"] = [
                KeyFault(key=None, message=message),
                *(each for each in batch["errors"] if each["key"] is not None),
            ]


def run_batch(
    source: MineSource,
    ledger: Ledger,
    *,
    only_changed: bool = False,
    model: AnyModel = None,
    standard: Standard | None = None,
    source_id: str | None = None,
    batch_id: str | None = None,
    runner: Runner = LOCAL,
) -> Batch:
    """Grade a mine's table into the ledger, and then bring its results table, if it has one, up to date.

    Without a ``batch_id``, a batch that was cut off is resumed. ``only_changed`` passes over the rows whose cells,
    units and model are those of their last result.
    """
    usable, standard, source_id = as_model(model), standard or weighted_vote(), source_id or source.identity
    columns = source.check()
    salt = _digest(
        usable.file.id, standard.vote.tolist(), standard.tied.tolist(), columns.options.unit, source.table.decimal
    )
    recipe = _digest(salt, columns.names, only_changed)
    fresh = Batch(
        result="liability.batch",
        id=batch_id or ledger.unfinished(source_id, recipe) or uuid.uuid4().hex,
        source_id=source_id,
        simulated=usable.file.manifest["simulated"],
        inputs=[{"name": source.table.table, "database": shown(source.reading_url)}],
        settings={**vars(source.table), "only_changed": only_changed},
        model=usable.file.summary(),
        started_at=_now(),
        finished_at=None,
        counts=dict.fromkeys(_COUNTS, 0),
        errors=[],
        notes=columns.notes,
    )
    claim = ledger.claim(fresh, recipe)
    if claim.batch["finished_at"]:
        return claim.batch
    with connect(source.reading_url) as connection:
        _Run(ledger, claim, columns, usable, standard, salt, only_changed).read(source.relation(connection), runner)
    # Writing waits until reading is over, because SQLite lets nothing write to a file that is being read.
    if results := source.results_table:
        with connect(source.writing_url, writable=True) as connection:
            results.prepare(connection)
            if not results.knows(connection, source_id):  # It is new, or was emptied.
                ledger.deliver_again(claim)
            for rows in ledger.undelivered(claim):
                runner.progress(
                    "Writing the results table", min(rows[0]["row"] / max(claim.batch["counts"]["stored"], 1), 1.0)
                )
                results.write(connection, source_id, rows)
    claim.batch["finished_at"] = _now()
    ledger.store(claim)
    return claim.batch
