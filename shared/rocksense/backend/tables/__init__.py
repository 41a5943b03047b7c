"""The database's tables, a module a subject. Every change to them needs a migration."""

import pkgutil
from importlib import import_module

from sqlalchemy import MetaData

from rocksense.backend.tables.base import Base


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return Base.metadata
