from datetime import datetime

from pydantic import BaseModel

MANIFEST = "manifest.json"
FORMAT = 1


class Manifest(BaseModel):
    format: int
    stoat_version: str
    made_at: datetime
    teams: list[str]
    migrations: list[tuple[str, str]]  # the schema that the tables fit
    data_keys: list[str]
    tables: dict[str, list[str]]  # and their columns


def member_name(table: str) -> str:
    """Each table is a file in the text format of Postgres's COPY, below a line of column names."""
    return f"tables/{table}.tsv"
