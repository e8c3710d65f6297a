"""Removing a whole team: the one thing that deletes events."""

from functools import partial

from django.apps import apps
from django.db import connection, transaction

from accounts.models import Person, Team
from streams import log
from streams.log.wakeups import announce
from streams.models import TeamRow, Tenant
from streams.tenancy import writing


def remove_team(team: Team) -> None:
    """Also deletes the people who are in no other team."""
    with writing(team.pk, alone=True), connection.cursor() as cursor:
        # Wakes the team's subscribers, so that their connections close.
        transaction.on_commit(partial(announce, team.pk, log.head(team.pk) + 1))
        members = list(team.memberships.values_list("person_id", flat=True))
        cursor.execute("SELECT set_config('stoat.removing_team', %s, true)", [str(team.pk)])
        for model in apps.get_models():
            if issubclass(model, TeamRow):
                cursor.execute(f'DELETE FROM "{model._meta.db_table}" WHERE team_id = %s', [team.pk])
        Tenant.objects.filter(pk=team.pk).delete()
        Person.objects.filter(pk__in=members, memberships=None).delete()
