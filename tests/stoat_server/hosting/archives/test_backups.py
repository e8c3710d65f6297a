import io
import json
import stat
import zipfile
from types import SimpleNamespace

import psycopg
import pytest
from django.core.management import CommandError, call_command
from websockets.exceptions import ConnectionClosed

from accounts.actions.people import set_password
from accounts.actions.teams import add_member
from accounts.encryption import decrypt
from accounts.models import Person, Role, Team
from plans.actions.credentials import set_host_token
from plans.models import Credential
from plans.observers.github import GITHUB
from stoat_server.hosting.archives import saving
from stoat_server.hosting.up.starter import ensure_starter_team
from streams.log import replay
from streams.tenancy import in_team
from tests.support.databases import using_database
from tests.support.plans import WorkedPlan
from tests.support.sockets import events_socket
from tests.support.teams import ScratchTeam

AWKWARD = 'Tabs\t"quotes", \\N, \\. and 用户\n\\.\non lines of their own'


def run(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed)
    return printed.getvalue()


@pytest.fixture(scope="module")
def source(services, http, tmp_path_factory):
    """A server with two teams, and its backup."""
    url, backup = services.migrated_database(), tmp_path_factory.mktemp("backups") / "backup.zip"
    with using_database(url):
        team, other = ScratchTeam(http), ScratchTeam(http)
        slug = team.owner.record("The nightly deployment fails when the disk is full", body=AWKWARD)
        WorkedPlan(team, team.owner, "id: build, kind: task, title: Build it").claim("build")
        set_host_token(team.operator, GITHUB, "made-up-github-token")
        set_password(team.member("owner").person, "a long enough password")
        other.owner.record("Zanzibar rollout")
        team.work()
        run("backup", backup)
        state = team.snapshots(), team.owner.events()
    return SimpleNamespace(url=url, backup=backup, team=team, other=other, slug=slug, state=state)


@pytest.fixture
def empty_server(services, source, settings):
    settings.SECRET_KEY = "the key of another server" * 3
    with using_database(services.migrated_database()):
        yield


def test_a_restore_over_an_untouched_starter_team_brings_everything_back(source, empty_server):
    ensure_starter_team()
    team = source.team

    assert "Restored 2 teams" in run("restore", source.backup)

    assert (team.snapshots(), team.owner.events()) == source.state
    assert team.owner.call("status")["pending_embeddings"] == 0
    assert team.owner.call("recall", query="nightly deployment")["results"][0]["slug"] == source.slug
    assert source.other.owner.refusal("get_memory", slug=source.slug)["status"] == 404
    assert team.member("owner").person.check_password("a long enough password")
    with in_team(team.id):
        assert decrypt(Credential.objects.get().encrypted) == "made-up-github-token"
    assert ScratchTeam(team.http).owner.record()  # new rows get new ids
    assert not Team.objects.filter(slug="starter").exists()
    written = team.owner.record("Written after the restore")
    cursor_from_before = source.state[1][-1]["position"] + 50
    assert [event["data"]["slug"] for event in team.owner.events(after=cursor_from_before)] == [written]


def test_a_restored_destination_is_told_only_what_is_new(services, http, chat, settings, tmp_path):
    def call_wrong(title):
        slug = team.owner.record(title)
        team.owner.call("rate_memory", slug=slug, verdict="wrong")
        told = [one["memory"] for post in chat.deliver(team) for one in post.json["data"]["notifications"]]
        assert told == [slug]

    with using_database(services.migrated_database()):
        team = ScratchTeam(http)
        chat.add(team, "webhook")
        call_wrong("Told before the backup")
        run("backup", tmp_path / "backup.zip")
    settings.SECRET_KEY = "the key of another server" * 3
    with using_database(services.migrated_database()):
        run("restore", tmp_path / "backup.zip")
        assert chat.deliver(team) == []
        call_wrong("Told after the restore")


def test_a_backup_is_for_its_owner_alone(source):
    assert stat.S_IMODE(source.backup.stat().st_mode) == 0o600


def test_a_restore_never_overwrites_data(source):
    with using_database(source.url):
        slug = source.other.owner.record("Written after the backup")

        with pytest.raises(CommandError, match=f"not empty: it holds .*{source.other.slug}"):
            run("restore", source.backup)

        assert source.other.owner.get(slug)


def rewritten(backup, path, name, change):
    with zipfile.ZipFile(backup) as original, zipfile.ZipFile(path, "w") as copy:
        for member in original.namelist():
            content = original.read(member)
            copy.writestr(member, change(content) if member == name else content)
    return path


def test_a_file_that_cannot_be_restored_is_named_and_changes_nothing(source, empty_server, tmp_path):
    def later(manifest):
        return json.dumps(json.loads(manifest) | {"migrations": [["streams", "9999_later"]]})

    ensure_starter_team()
    (tmp_path / "cut").write_bytes(source.backup.read_bytes()[:-300])
    rewritten(source.backup, tmp_path / "garbled", "tables/streams_event.tsv", lambda rows: rows + b"x\n")
    rewritten(source.backup, tmp_path / "later", "manifest.json", later)
    causes = {
        "cut": "not a whole",
        "garbled": "not a whole",
        "later": "does not know",
        "absent": "No such file",
    }

    for name, cause in causes.items():
        with pytest.raises(CommandError, match=cause):
            run("restore", tmp_path / name)

    assert [team.slug for team in Team.objects.all()] == ["starter"]


def test_a_backup_holds_one_moment_though_writes_go_on(source, tmp_path, monkeypatch):
    member_name, written = saving.member_name, []

    def write_before_the_first_table(table):
        if not written:
            written.append(source.other.owner.record("Quokka arrives midway"))
        return member_name(table)

    monkeypatch.setattr(saving, "member_name", write_before_the_first_table)
    with using_database(source.url):
        run("backup", tmp_path / "backup.zip")
        assert source.other.owner.get(written[0])

    assert "quokka" not in text_of(tmp_path / "backup.zip")


def test_a_backup_replaces_nothing_but_a_file(source, tmp_path):
    with pytest.raises(CommandError, match="is not a file"):
        run("backup", tmp_path)
    with pytest.raises(CommandError, match="Could not write"):
        run("backup", tmp_path / "absent" / "backup.zip")


def test_a_team_export_leaves_out_personal_memories_and_a_backup_keeps_them(services, source, tmp_path):
    team = source.other
    with using_database(source.url):
        team.teammate.record("My zqmine database", scope="personal", anchors=["zqmine.py"])
        team.owner.record("Written after a gap")
        team.work()
        events = team.owner.events()
        run("backup", tmp_path / "backup.zip")
        run("exportteam", team.slug, tmp_path / "team.zip")

    assert "zqmine" in text_of(tmp_path / "backup.zip")
    assert "zqmine" not in text_of(tmp_path / "team.zip")
    with using_database(services.migrated_database()):
        run("restore", tmp_path / "team.zip")
        restored = team.snapshots()
        replay.rebuild(team.id)
        assert (team.snapshots(), team.owner.events()) == (restored, events)


def text_of(archive):
    with zipfile.ZipFile(archive) as file:
        return "".join(file.read(name).decode().lower() for name in file.namelist())


def test_a_teams_export_holds_that_team_alone_and_restores(source, empty_server, tmp_path):
    team, export = source.team, tmp_path / "team.zip"
    with using_database(source.url):
        run("exportteam", team.slug, export)

    run("restore", export)

    assert (team.snapshots(), team.owner.events()) == source.state
    assert json.loads(zipfile.ZipFile(export).read("manifest.json"))["data_keys"] == []
    assert Credential._meta.db_table not in text_of(export)
    for foreign in (source.other.slug, "zanzibar", "pbkdf2", "argon2"):
        assert foreign not in text_of(export)
    assert not team.member("owner").person.has_usable_password()


def test_removing_a_team_leaves_no_row_of_it_and_closes_its_sockets(services, http, team):
    doomed = ScratchTeam(http)
    doomed.owner.record("Zanzibar rollout")
    WorkedPlan(doomed, doomed.owner, "id: build, kind: task, title: Build it").claim("build")
    doomed.work()
    add_member(doomed.operator, team.email("owner"), Role.MEMBER)
    kept = team.owner.record()
    with pytest.raises(CommandError, match="--yes"):
        run("removeteam", doomed.slug)

    with events_socket(doomed.owner) as socket:
        run("removeteam", doomed.slug, "--yes")
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.recv(timeout=60)

    with psycopg.connect(services.superuser_url) as superuser:
        tables = "SELECT table_name FROM information_schema.columns WHERE column_name = 'team_id'"
        for (table,) in superuser.execute(tables).fetchall():
            assert not superuser.execute(f"SELECT FROM {table} WHERE team_id = {doomed.id}").rowcount, table
    assert doomed.owner.refusal("status")["status"] == 401
    assert not Person.objects.filter(email=doomed.email("owner")).exists()
    assert team.owner.get(kept)


def test_a_rebuild_mends_a_snapshot_and_serves_the_old_one_meanwhile(services, team, owner, monkeypatch):
    slug = owner.record("As recorded")
    with psycopg.connect(services.superuser_url) as superuser:
        superuser.execute("UPDATE memories_memory SET title = 'Damaged' WHERE team_id = %s", [team.id])
    project, seen_midway = replay.project, set()

    def project_then_look(*arguments):
        project(*arguments)
        seen_midway.add(owner.get(slug)["title"])

    with monkeypatch.context() as patch:
        patch.setattr(replay, "project", project_then_look)
        assert f"{team.slug}: replayed" in run("rebuild", team.slug)

    assert seen_midway == {"Damaged"}
    assert owner.get(slug)["title"] == "As recorded"
