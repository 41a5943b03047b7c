"""A mine's database for tests."""

from contextlib import contextmanager

import sqlalchemy as sa

#: DT in s and RC in kPa, for the grades strong, weak and none.
KINDS = [(0.038, 6.4, "7.1", 21500), (0.24, 3.1, "2.4", 10200), (0.88, 1.3, "1.1", 4400)]
NAME = 'lab "50%" samples; --'
MAPPING = {
    "table": NAME,
    "key_column": "Id",
    "column": {"dt_ms": "fall", "rc_mpa": "strength"},
    "unit": {"dt_ms": "s", "rc_mpa": "kPa"},
}
SAMPLES = sa.Table(
    NAME,
    sa.MetaData(),
    sa.Column("Id", sa.Integer),
    sa.Column("fall", sa.Numeric(10, 3, asdecimal=False)),
    sa.Column("WET", sa.Double),
    sa.Column("KE", sa.String(20)),
    sa.Column("strength", sa.Integer),
)


@contextmanager
def opened(url):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        yield connection


def add(url, rows):
    with opened(url) as connection:
        SAMPLES.create(connection, checkfirst=True)
        if rows:
            connection.execute(SAMPLES.insert(), [dict(zip(SAMPLES.c.keys(), row, strict=True)) for row in rows])


def fill(url, count):
    """Row n is of kind n mod 3."""
    add(url, [(number, *KINDS[number % 3]) for number in range(count)])


def written(url, table="graded"):
    with opened(url) as connection:
        return [tuple(row) for row in connection.execute(sa.text(f"SELECT row_key, grade FROM {table}"))]


def expected(count):
    return sorted((str(number), ("strong", "weak", "none")[number % 3]) for number in range(count))
