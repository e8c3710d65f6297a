import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis
from django.db import DatabaseError

from memories.models import Memory
from memories.search.models import SectionEmbedding
from stoat_server.hosting.services.programs import install_programs
from stoat_server.tasks import run_maintenance
from streams.log.replay import rebuild
from streams.models import Event, MaintenanceJob
from streams.tenancy import in_team, writing
from tests.support.plans import WorkedPlan
from tests.support.services import CACHE
from tests.support.teams import API
from tests.support.waiting import wait_until


@pytest.fixture
def secret():
    """Its letters survive stemming and splitting, so the search index holds it whole."""
    return "zq" + uuid.uuid4().hex.translate(str.maketrans("0123456789ae", "ghjkmnpqrtvw"))[:14] + "x"


@pytest.fixture
def dump(services):
    command = [install_programs(CACHE) / "pg_dump", "--data-only", services.superuser_url]
    return lambda: subprocess.run(command, capture_output=True, check=True).stdout.decode().lower()


def redact(admin, **given):
    """Previews, confirms and lets the worker do it. Returns the confirmation's answer."""
    leak = {name: given[name] for name in ("slug", "secret") if name in given}
    receipt = admin.call("POST", "redactions/preview/", **leak)["receipt"]
    answer = admin.call("POST", "redactions/", **{"reason": "Leak", **given}, receipt=receipt, wait=0)
    run_maintenance(admin.team.id)
    job = admin.call("GET", f"jobs/{answer['job']['id']}/")
    assert job["state"] == "done", job
    return answer


def test_a_redacted_memory_is_nowhere_in_a_dump_even_after_a_rebuild(
    team, admin, owner, make_checkout, secret, dump
):
    checkout = make_checkout(owner)
    checkout.commit({f"{secret}.py": f"def {secret}():\n    return 1\n"})
    title = f"Staging takes {secret} to sign in"
    said = {
        "title": title,
        "body": f"It is {secret}.",
        "tags": [secret],
        "anchors": [f"{secret}.py#{secret}"],
    }
    slug = checkout.call("record_memory", kind="gotcha", idempotency_key="once", **said)["slug"]
    checkout.call("confirm_memory", slug=slug, reason=f"Checked {secret}")
    owner.call("revise_memory", slug=slug, expected_version=2, body=f"It is now {secret}2.")
    other = owner.record("How staging is reached")
    owner.call("link_memories", slug=other, relation="explains", target=slug)
    owner.call("archive_memory", slug=owner.record("An older note"), reason=f"Replaced by {slug}")
    plan = WorkedPlan(team, owner, "id: fix, kind: task, title: Sign in to staging")
    plan.call("report_node", "fix", claim=plan.claim("fix"), note=f"Followed '{title}' and got in")
    for files in {}, {f"{secret}.py": f"def {secret}():\n    return 2\n"}:
        checkout.commit({"README.md": "Read me\n", **files})
        checkout.git("update-ref", "refs/remotes/origin/main", "HEAD")
        checkout.stoat("sync")
        team.work()
    assert "AnchorDrifted" in [event["type"] for event in owner.events(after=0)]
    with in_team(team.id):
        memory = Memory.objects.get(slug=slug)
        assert SectionEmbedding.objects.filter(memory_id=memory.id).exists()
    assert all(trace in dump() for trace in (secret, memory.recorded_digest))

    done = redact(admin, slug=slug, reason="It held a password")

    assert done["cut_from"] == ["memory an-older-note", "plan ship"]
    for _ in range(2):
        remains = dump()
        assert (secret in remains, memory.recorded_digest in remains) == (False, False)
        with in_team(team.id):
            assert not SectionEmbedding.objects.filter(memory_id=memory.id).exists()
        rebuild(team.id)
        team.work()
    assert plan.events("NodeReported")[0]["data"]["note"] == "Followed 'REDACTED' and got in"


def test_with_nothing_quoting_it_a_memory_is_erased_without_a_rebuild(team, admin, owner, secret, dump):
    slug = owner.record(f"The key is {secret}", tags=[secret])
    owner.call("link_memories", slug=owner.record("Another"), relation="explains", target=slug)
    team.work()

    assert redact(admin, slug=slug, reason="Leak")["cut_from"] == []

    assert secret not in dump()
    assert owner.call("recall", query=secret)["status"] == "NO_MATCH"


def test_the_tombstone_says_who_and_why_and_cannot_come_back(team, admin, owner, secret):
    slug = owner.record(f"The key is {secret}", immutable=True)

    tombstone = redact(admin, slug=slug, reason="It held a key")["tombstone"]

    event = owner.events(after=0)[-1]
    assert (event["type"], event["actor"]["person"]) == ("MemoryRedacted", team.email("admin"))
    assert event["data"] == {"slug": tombstone, "reason": "It held a key"}
    assert admin.call("GET", "audit/")["entries"][0]["summary"] == "Redacted a memory: It held a key"
    assert owner.refusal("get_memory", slug=slug)["status"] == 404
    assert owner.refusal("restore_memory", slug=tombstone)["status"] == 409
    assert admin.refusal("POST", "redactions/", slug=tombstone, reason="Again")["status"] == 409


def test_a_clean_replacement_keeps_the_title_that_it_shares(admin, owner, secret):
    leaked = owner.record("Signing in to staging", body=f"Use {secret}")
    clean = owner.record("Signing in to staging", body="The password is in the vault")

    assert redact(admin, slug=leaked, reason="Leak")["left_in"] == [f"memory {clean}"]

    assert owner.get(clean)["title"] == "Signing in to staging"


def test_the_named_secret_is_cut_from_other_memories_and_plans_of_this_team_alone(
    team, admin, owner, outsider, secret
):
    leaked = f'{secret}"\\é'
    slug = owner.record("Signing in to staging", body=f"Use {leaked}")
    quoting = owner.record("Staging is slow", body=f"Even with {leaked.upper()}, it is slow")
    owner.record(f"Retire {leaked}")
    plan = WorkedPlan(team, owner, f"id: fix, kind: task, title: 'Try {leaked} first'")
    theirs = outsider.record("Theirs", body=f"Use {leaked}")
    team.work()

    preview = admin.call("POST", "redactions/preview/", slug=slug, secret=leaked)
    assert (len(preview["cut_from"]), leaked in owner.get(slug)["body"]) == (3, True)
    redact(admin, slug=slug, secret=leaked, reason="Leak")

    assert owner.get(quoting)["body"] == "Even with REDACTED, it is slow"
    assert plan.node("fix")["title"] == "Try REDACTED first"
    assert leaked in outsider.get(theirs)["body"]
    assert secret not in str([team.snapshots(), owner.events(after=0)]).lower()


@pytest.mark.parametrize(
    ("field", "given"),
    [
        ("reason", {"reason": "It held {}", "secret": "{}"}),
        ("secret", {"secret": "mistyped"}),
        ("secret", {"secret": "Use"}),
    ],
)
def test_a_refused_redaction_changes_nothing(admin, owner, secret, field, given):
    slug = owner.record(body=f"Use {secret}")
    given = {"slug": slug, "reason": "Leak", **{name: text.format(secret) for name, text in given.items()}}

    assert admin.refusal("POST", "redactions/", **given)["field"] == field
    assert secret in owner.get(slug, include_history=True)["history"][0]["data"]["body"]


def test_outside_a_redaction_an_events_text_cannot_be_rewritten(team, owner):
    owner.record()

    with pytest.raises(DatabaseError, match="append-only"), writing(team.id):
        Event.objects.filter(type="MemoryRecorded").update(text={"title": "Another"})


def test_a_memory_whose_anchor_loses_the_secret_can_still_be_read(admin, owner, make_checkout, secret):
    checkout = make_checkout(owner, {f"{secret}.txt": "One\nTwo\n"})
    checkout.call(
        "record_memory", title="Lines", body="Lines", kind="gotcha", anchors=[f"{secret}.txt#L1-L2"]
    )

    redact(admin, slug=owner.record(body=f"Use {secret}"), secret=secret, reason="Leak")

    [anchor] = checkout.call("get_memory", slug="lines")["anchors"]
    assert anchor["target"] == "REDACTED.txt#L1-L2"


def test_a_secret_that_is_left_only_in_a_plan_is_redacted_and_no_job_keeps_it(
    services, team, admin, owner, secret, dump, caplog
):
    nodes = f"id: fix, kind: task, title: 'It''s {secret}'", "id: next, kind: task, title: Next, needs: [fix]"
    plan = WorkedPlan(team, owner, *nodes)
    claim = plan.claim("fix")
    plan.call("report_node", "fix", claim=claim, note=f"It's\n{secret.upper()} indeed")
    given = {"secret": f"It's {secret}"}
    preview = admin.call("POST", "redactions/preview/", **given)
    assert (preview["cut_from"], preview["tombstone"], preview["renames"]) == (["plan ship"], None, False)
    assert admin.refusal("POST", "redactions/", **given, reason="Leak")["field"] == "receipt"
    times_stored = dump().count(secret)

    queued = admin.send("POST", "redactions/", **given, reason="Leak", receipt=preview["receipt"], wait=0)
    assert (queued.status_code, dump().count(secret)) == (202, times_stored)
    team.work()

    store = redis.Redis.from_url(services.redis_url)
    assert secret not in dump() + caplog.text + str([store.dump(key) for key in store.scan_iter()])
    with in_team(team.id):
        assert MaintenanceJob.objects.get().encrypted_arguments == ""
    assert plan.node("fix")["title"] == "REDACTED"
    plan.call("report_node", "fix", claim=claim, note="The claim still holds")
    assert admin.call("GET", "audit/")["entries"][0]["summary"] == "Redacted a piece of text: Leak"
    assert admin.refusal("POST", "redactions/preview/", **given)["field"] == "secret"


def test_a_secret_leaves_tags_slugs_history_the_index_and_the_audit_log(team, admin, owner, secret, dump):
    leaked = f"{secret}!7#Q"
    titled = owner.record(f"Retire {leaked} soon", repository=API)
    owner.call("revise_memory", slug=titled, expected_version=1, title="Retire the key")
    named = owner.record(f"Uses {leaked}", slug="kept-name", tags=[leaked, "ops"], repository="acme/old")
    owner.call("link_memories", slug=named, relation="explains", target=titled)
    owner.call("archive_memory", slug=owner.record("Older"), reason=f"See {titled}")
    redact(admin, slug=owner.record("Another leak"), reason=f"It named {secret}!7#q")
    admin.call("POST", "repositories/fold/", repository="acme/old", into=API)
    team.work()

    assert "the audit log" in redact(admin, secret=leaked)["cut_from"]

    assert secret not in dump()
    kept = owner.get(named)
    assert (kept["title"], kept["tags"], kept["repository"]) == ("Uses REDACTED", ["redacted", "ops"], API)
    assert kept["links"][0]["title"] == "Retire the key"
    assert owner.call("recall", query="Uses REDACTED", everywhere=True)["results"][0]["slug"] == named
    team.work()
    with in_team(team.id):
        assert SectionEmbedding.objects.filter(memory_id=Memory.objects.get(slug=named).id).exists()


def test_a_secret_in_names_is_replaced_alike_everywhere_and_work_goes_on(team, admin, secret, dump):
    agent = team.agent(name=f"ci-{secret}", session=f"run-{secret}")
    first = f"{{id: use-{secret}, kind: task, title: Use}}"
    nodes = f"[{first}, {{id: b, kind: task, title: B, needs: [use-{secret}]}}]"
    agent.call("save_plan", yaml=f"{{plan: plan-{secret}, nodes: {nodes}}}")
    claim = agent.call("claim_node", plan=f"plan-{secret}", node=f"use-{secret}")["claim"]
    slug = agent.record("About the plan", scope="plan", plan=f"plan-{secret}")
    agent.record("Elsewhere", repository=f"github.com/acme/{secret}")

    assert redact(admin, secret=secret)["renames"]

    assert secret not in dump()
    plan = agent.get(slug)["plan"]
    word = plan.removeprefix("plan-")
    source = agent.call("get_plan", plan=plan, include_yaml=True)["yaml"]
    assert agent.call("save_plan", yaml=source)["version"] == 1
    agent.in_session(f"run-{word}").call("release_node", plan=plan, node=f"use-{word}", claim=claim)


def test_a_released_script_gets_its_answer_once_the_worker_has_done_it(team, admin, owner, secret):
    slug = owner.record(f"The key is {secret}")

    with ThreadPoolExecutor(1) as script:
        answer = script.submit(admin.send, "POST", "redactions/", slug=slug, reason="Leak")
        wait_until(lambda: admin.call("GET", "jobs/")["jobs"])
        run_maintenance(team.id)

    assert (answer.result().status_code, answer.result().json()["events"]) == (200, 1)
    assert owner.get(answer.result().json()["tombstone"])["redacted"]


def test_what_changed_since_the_preview_is_not_erased(team, admin, owner, secret):
    slug = owner.record("Staging", body=f"Use {secret}")
    given = {"secret": secret, "reason": "Leak", "wait": 0}

    def preview():
        return admin.call("POST", "redactions/preview/", secret=secret)["receipt"]

    receipt = preview()
    owner.record("Written before the button", body=secret)
    assert admin.refusal("POST", "redactions/", **given, receipt=receipt)["status"] == 409

    job = admin.call("POST", "redactions/", **given, receipt=preview())["job"]
    owner.record("Written before the worker began", body=secret)
    team.work()

    assert "Preview it again" in admin.call("GET", f"jobs/{job['id']}/")["error"]
    assert secret in owner.get(slug)["body"]
    with in_team(team.id):
        assert MaintenanceJob.objects.get().encrypted_arguments == ""


def test_the_page_erases_only_what_it_previewed_and_only_once(team, admin, owner, sign_in, secret):
    person, page = sign_in("admin"), f"/t/{team.slug}/settings/redact/"
    mistaken, meant = owner.record("Innocent"), owner.record(f"The key is {secret}")

    def confirm(shown, slug):
        receipt = shown.context["preview"].receipt
        answer = person.post(page, {"slug": slug, "reason": "Leak", "receipt": receipt, "confirm": ""})
        team.work()
        return answer

    first = person.post(page, {"slug": mistaken, "reason": "Leak"})
    assert first.text.count('<form method="post" action="' + page) == 1  # so the button sends the field
    corrected = confirm(first, meant)
    assert "This is a new preview" in corrected.text
    assert not any(owner.get(slug)["redacted"] for slug in (mistaken, meant))

    once, twice = confirm(corrected, meant), confirm(corrected, meant)
    after_back = confirm(corrected, mistaken)

    assert once.url == twice.url == f"/t/{team.slug}/settings/jobs/"
    assert "This is a new preview" in after_back.text
    assert owner.get(mistaken)["title"]
    [job] = admin.call("GET", "jobs/")["jobs"]
    shown = person.get(once.url).text
    assert job["result"]["tombstone"] in shown
    assert secret not in shown
    assert "Leak" in person.get(f"/t/{team.slug}/memories/{job['result']['tombstone']}/").text


def test_a_preview_of_very_common_text_counts_the_rest_and_the_job_cuts_it_all(team, admin, owner, secret):
    for number in range(70):
        owner.record(f"Log {number}", body=f"{secret} {'.' * 31_000}")

    answer = redact(admin, secret=secret)

    assert answer["unlisted"] > 0
    assert len(answer["cut_from"]) + answer["unlisted"] == 70
    assert secret not in str(team.snapshots())
