"""A team with many memories gets an HNSW index of its own for the current model.

An index that teams shared would have to filter after its scan, which starves a small team of results and
slows it down. A migration cannot make these, since it knows neither the teams nor the model's dimensions.
"""

import psycopg
from django.db import connection
from django.db.models import Q

from memories.search.embedder import Embedder
from memories.search.places import Corpus
from streams import sql
from streams.models import Tenant
from streams.postgres.connection import is_direct
from streams.tenancy import current, in_team
from streams.tenancy.principal import Principal

# Up to this many memories, comparing the query with each is about as quick as a graph.
SCAN_LIMIT = 1500
_MAX_DIMENSIONS = 4000  # pgvector's limit for an index on halfvec

_GRAPHS = """
SELECT relname::text, indisvalid FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
WHERE indrelid = 'memories_section'::regclass AND starts_with(relname, 'graph_')
"""
_PGVECTOR_SCHEMA = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
_TRY_LOCK = """
SELECT pg_try_advisory_xact_lock(hashtextextended('graphs', 0)),
    set_config('idle_in_transaction_session_timeout', '0', true)
"""
_CREATE = """
CREATE INDEX CONCURRENTLY {name} ON memories_section
USING hnsw ((vector::{schema}.halfvec({model.dimensions})) {schema}.halfvec_ip_ops)
WITH (ef_construction = 100) WHERE team_id = {team} AND model = {model.key} AND NOT archived
"""


def _name(team_id: int, model: Embedder) -> str:
    return f"graph_{team_id}_{model.key % 2**64:x}_live"


def is_due(model: Embedder) -> bool:
    team_id = current().team_id
    if model.dimensions > _MAX_DIMENSIONS or Corpus.of(Principal.server(team_id), Q()).size <= SCAN_LIMIT:
        return False
    return (_name(team_id, model), True) not in sql.run(_GRAPHS)


def ensure_index(team_id: int, model: Embedder) -> None:
    """Builds the team's graph if it is due, without blocking writes. Call it outside any transaction."""
    with in_team(team_id):
        if not is_due(model):
            return
    # One build at a time, since concurrent builds on one table wait for each other's transactions.
    # A second connection holds the lock: a build is in no transaction, and a pooler keeps no session.
    with psycopg.connect(**connection.get_connection_params()) as lock_holder:
        [(is_locked, _)] = lock_holder.execute(_TRY_LOCK)
        if is_locked:
            _build(team_id, model)


def _build(team_id: int, model: Embedder) -> None:
    name = _name(team_id, model)
    others = set(Tenant.objects.exclude(id=team_id).values_list("id", flat=True))
    with connection.cursor() as cursor:
        cursor.execute(_GRAPHS)
        graphs = cursor.fetchall()
        if (name, True) in graphs:
            return
        cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")  # an interrupted build's
        cursor.execute(_PGVECTOR_SCHEMA)
        [(schema,)] = cursor.fetchall()
        if is_direct(connection.connection):
            cursor.execute("SET maintenance_work_mem = '512MB'")  # a ceiling; past it a build slows tenfold
        cursor.execute(_CREATE.format(name=name, team=team_id, model=model, schema=schema))
        for graph, _ in graphs:
            # An earlier model's or version's, which served until now, or a removed team's.
            if graph != name and int(graph.split("_")[1]) not in others:
                cursor.execute(f"DROP INDEX CONCURRENTLY {graph}")
