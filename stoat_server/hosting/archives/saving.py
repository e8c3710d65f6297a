"""Writing an archive of one moment, while the server goes on serving."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Field, Model, QuerySet, Value
from django.utils import timezone

from accounts.encryption import data_keys
from accounts.models import Membership, Person, Team, Token
from notifications.models import Announcement, Destination
from plans.models import Credential
from stoat_common import __version__
from stoat_server.hosting.archives.manifest import FORMAT, MANIFEST, Manifest, member_name
from stoat_server.hosting.archives.personal import shared_rows
from stoat_server.hosting.services.private_files import private_file
from streams.models import LogHead, TeamRow, Tenant
from streams.refusals import Invalid
from streams.tenancy import in_team

# Made again by migrations, good for minutes only, or useless under another secret key.
_EXCLUDED_MODELS = (
    "auth.",
    "contenttypes.",
    "sessions.",
    "accounts.CacheEntry",
    "accounts.EncryptedValue",
    "accounts.LoginRequest",
    "streams.DataKey",
)


def back_up(path: Path) -> Manifest:
    with _archive(path) as archive:
        teams = list(Team.objects.order_by("slug"))
        for model in apps.get_models():
            if issubclass(model, TeamRow):
                archive.add_team_content(model, teams, lambda model: model._base_manager.all())
            elif not model._meta.label.startswith(_EXCLUDED_MODELS):
                archive.add(model._base_manager.all())
        return archive.finish(teams, data_keys())


def export_team(team: Team, path: Path) -> Manifest:
    """It goes to the team, so it holds no key, no personal memory, and nothing to sign in with elsewhere."""
    with _archive(path) as archive:
        for model in apps.get_models():
            if issubclass(model, TeamRow) and model not in (Credential, Destination, Announcement):
                archive.add_team_content(model, [team], shared_rows)
        for own in (Tenant, LogHead, Team):
            archive.add(own.objects.filter(pk=team.pk))
        archive.add(Membership.objects.filter(team=team))
        archive.add(Token.objects.filter(team=team))
        archive.add(Person.objects.filter(memberships__team=team), password=Value("!"))
        return archive.finish([team], keys=[])


class _Archive:
    def __init__(self, file: ZipFile) -> None:
        self._file = file
        self._tables: dict[str, list[str]] = {}

    def add(self, rows: QuerySet[Any], **replaced: Value) -> None:
        with self._table(rows.model) as stream:
            _copy(rows, stream, replaced)

    def add_team_content(
        self, model: type[TeamRow], teams: Sequence[Team], rows_of: Callable[[type[TeamRow]], QuerySet[Any]]
    ) -> None:
        with self._table(model) as stream:
            for team in teams:
                with in_team(team.pk):
                    _copy(rows_of(model), stream, {})

    @contextmanager
    def _table(self, model: type[Model]) -> Iterator[IO[bytes]]:
        columns = self._tables[model._meta.db_table] = [str(field.column) for field in _stored_fields(model)]
        with self._file.open(member_name(model._meta.db_table), "w", force_zip64=True) as stream:
            stream.write("\t".join(columns).encode() + b"\n")
            yield stream

    def finish(self, teams: Sequence[Team], keys: list[str]) -> Manifest:
        manifest = Manifest(
            format=FORMAT,
            stoat_version=__version__,
            made_at=timezone.now(),
            teams=[team.slug for team in teams],
            migrations=sorted(MigrationRecorder(connection).applied_migrations()),
            data_keys=keys,
            tables=self._tables,
        )
        self._file.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        return manifest


def _stored_fields(model: type[Model]) -> "list[Field[Any, Any]]":
    """Postgres computes the others again."""
    return [field for field in model._meta.concrete_fields if not field.generated]


def _copy(rows: QuerySet[Any], stream: IO[bytes], replaced: dict[str, Value]) -> None:
    columns = [replaced.get(field.attname, field.attname) for field in _stored_fields(rows.model)]
    select, parameters = rows.values_list(*columns).query.sql_with_params()
    with connection.cursor() as cursor, cursor.copy(f"COPY ({select}) TO STDOUT", parameters) as copy:
        for row in copy:
            stream.write(row)


@contextmanager
def _archive(path: Path) -> Iterator[_Archive]:
    if path.exists() and not path.is_file():
        raise Invalid(f"{path} is not a file. Name the file to write.")
    try:
        with (
            private_file(path.resolve()) as stream,
            ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as file,
            transaction.atomic(),
            connection.cursor() as cursor,
        ):
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield _Archive(file)
    except OSError as error:
        raise Invalid(f"Could not write {path}: {error.strerror}.") from error
