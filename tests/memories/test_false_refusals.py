"""The way round a refusal of something that only looks like a credential."""

from stoat_common.secrets import NOT_A_SECRET
from tests.support.plans import WorkedPlan

FIXTURE = "token: Tq7vZ2pL9wXk4Rm8Bn"


def test_a_marked_line_is_stored_under_its_authors_name_and_survives_export(
    owner, outsider, make_checkout, tmp_path
):
    client = make_checkout(owner, {"README.md": "Text\n"})
    body = f"The fake server accepts\n{FIXTURE} ({NOT_A_SECRET})"

    refused = client.stoat("record", "Fake server", "--body", FIXTURE)
    assert (refused.returncode, NOT_A_SECRET in refused.stderr) == (1, True)
    assert client.stoat("record", "Fake server", "--body", body).returncode == 0
    owner.call("revise_memory", slug="fake-server", expected_version=1, body=f"{body}\nIt expires daily.")

    [recorded, _] = owner.get("fake-server", include_history=True)["history"]
    assert recorded["data"]["body"] == body
    assert recorded["actor"]["person"]
    client.stoat("export", tmp_path / "all.jsonl")
    client.stoat("import", tmp_path / "all.jsonl", STOAT_TOKEN=outsider.token)
    assert outsider.get("fake-server")["body"] == f"{body}\nIt expires daily."


def test_a_plan_takes_the_mark_as_a_comment(owner):
    plan = "plan: p\nnodes:\n  - id: smoke\n    kind: gate\n    run: smoke --token Tq7vZ2pL9wXk4Rm8Bn"

    assert owner.refusal("save_plan", yaml=plan)["detail"].startswith("yaml: line 5 holds")
    owner.call("save_plan", yaml=f"{plan}  # {NOT_A_SECRET}")

    assert owner.call("get_plan", plan="p")["nodes"][0]["run"].endswith("Rm8Bn")


def test_a_decision_can_be_answered_though_its_memorys_title_has_no_room_for_the_mark(team, owner):
    question = f"Keep {FIXTURE} {'and so on ' * 20}{NOT_A_SECRET}"
    plan = WorkedPlan(team, owner, f'id: go, kind: decision, question: "{question}", options: [yes, no]')

    plan.answer("go", "yes")

    assert plan.statuses() == {"go": "done"}


def test_the_editor_names_the_mark_and_then_accepts_it(team, owner, sign_in):
    page, note = f"/t/{team.slug}/memories/-/new/", {"title": "Note", "kind": "todo", "place": "global:"}
    member = sign_in("member")

    assert NOT_A_SECRET in member.post(page, {**note, "body": FIXTURE}).text
    member.post(page, {**note, "body": f"{FIXTURE} {NOT_A_SECRET}"})

    assert owner.get("note")["body"].startswith(FIXTURE)
