"""The tables of batches and their results. They lie in a server's database, or in the CLI's state file."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, MetaData, String, Table, Text

from rocksense.formats.databases.connection import OWN_TABLE

#: A result's id is its batch's ``seq`` times this, plus its place in the batch. So a batch is a range of ids.
MAX_ROWS = 10**8
_ID = BigInteger().with_variant(Integer(), "sqlite")
METADATA = MetaData()

BATCHES = Table(
    "liability_batches",
    METADATA,
    Column("seq", _ID, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("source_id", String, nullable=False),
    # What decides a row's result, besides its cells. A batch is resumed only under the same.
    Column("recipe", String, nullable=False),
    # The one run that may write. A new run of the same source takes over.
    Column("run", String),
    Column("stored", BigInteger, nullable=False),
    # How many of the stored results the mine's results table has.
    Column("delivered", BigInteger, nullable=False),
    Column("summary", JSON, nullable=False),
    Index("ix_liability_batches_source_id_seq", "source_id", "seq"),
    sqlite_autoincrement=True,
)

#: A result never changes. ``content`` is its JSON.
RESULTS = Table(
    "liability_results",
    METADATA,
    Column("id", _ID, primary_key=True, autoincrement=False),
    Column("review", Boolean, nullable=False),
    Column("content", Text, nullable=False),
)

#: The newest result of each key, and a hash of what it was made from. Source and key share a column, so that a look-up
#: has one index to take: for a source that its statistics have not seen, Postgres would take the wrong one of two.
CURRENT = Table(
    OWN_TABLE,
    METADATA,
    Column("source_and_key", String, primary_key=True),
    Column("fingerprint", String, nullable=False),
    Column("result_id", BigInteger, nullable=False),
    Index("ix_liability_current_results_result_id", "result_id"),
)
