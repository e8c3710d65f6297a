"""What Postgres enforces about teams, declared on models so that migrations pick it up."""

from typing import Any

from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import BaseConstraint, Model


class _DeferredConstraint(BaseConstraint):
    """SQL that runs at the end of its migration, when every table and key it names exists."""

    def statement(self, model: type[Model]) -> str:
        raise NotImplementedError

    def create_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        assert schema_editor is not None
        schema_editor.deferred_sql.append(self.statement(model))

    def constraint_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        self.create_sql(model, schema_editor)

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """Only the database can check it."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _DeferredConstraint) and self.deconstruct() == other.deconstruct()


class TeamIsolation(_DeferredConstraint):
    """Row-level security, forced so that it binds the table's owner too."""

    def statement(self, model: type[Model]) -> str:
        table = model._meta.db_table
        return (
            f'ALTER TABLE "{table}" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; '
            f'CREATE POLICY "{self.name}" ON "{table}" '
            "USING (team_id = nullif(current_setting('stoat.team', true), '')::integer)"
        )

    def remove_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        return f'DROP POLICY "{self.name}" ON "{model._meta.db_table}"'


class SameTeam(_DeferredConstraint):
    """A foreign key that includes the team, because key checks ignore row-level security.

    Declare the field with `db_constraint=False`, and make its target unique on (team, id).
    """

    def __init__(self, *, field: str, name: str) -> None:
        super().__init__(name=name)
        self.field = field

    def statement(self, model: type[Model]) -> str:
        key: Any = model._meta.get_field(self.field)
        return (
            f'ALTER TABLE "{model._meta.db_table}" ADD CONSTRAINT "{self.name}" '
            f'FOREIGN KEY (team_id, "{key.column}") '
            f'REFERENCES "{key.related_model._meta.db_table}" (team_id, "{key.target_field.column}") '
            "DEFERRABLE INITIALLY DEFERRED"
        )

    def remove_sql(self, model: Any, schema_editor: BaseDatabaseSchemaEditor | None) -> Any:
        return f'ALTER TABLE "{model._meta.db_table}" DROP CONSTRAINT "{self.name}"'

    def deconstruct(self) -> Any:
        path, args, kwargs = super().deconstruct()
        return path, args, {**kwargs, "field": self.field}
