"""Each agent's input and reply, in the shapes that its documentation or its source gives."""

import json

import pytest

from stoat_client.hooks.payloads import Payload

ERROR = "error NU1102: Unable to find package"
CURSOR = {"conversation_id": "s", "cursor_version": "3.7", "cwd": ""}
VSCODE = {"sessionId": "s", "hookEventName": "PostToolUse"}


@pytest.mark.parametrize(
    "fields",
    [
        {"tool_name": "Bash", "error": f"Exit code 1\n{ERROR}"},
        {"tool_name": "Bash", "tool_response": ERROR, "tool_input": {"command": "dotnet restore"}},
        {"tool_name": "Bash", "tool_response": f"Process exited with code 7\nOutput:\n{ERROR}"},
        {"tool_name": "Bash", "tool_response": {"exit_code": 1, "stdout": "", "stderr": ERROR}},
        {"tool_name": "Shell", "tool_output": json.dumps({"exitCode": 1, "output": ERROR})},
        {"tool_name": "run_shell_command", "tool_response": {"llmContent": f"Output: {ERROR}\nExit Code: 1"}},
        {"tool_name": "run_in_terminal", "tool_response": f"{ERROR}\n\nCommand exited with code 1"},
    ],
)
def test_a_failed_commands_output_is_found(fields):
    assert ERROR in Payload("failure", fields).failure_output()


@pytest.mark.parametrize(
    "fields",
    [
        {"tool_name": "Bash", "error": ERROR, "is_interrupt": True},
        {"tool_name": "Bash", "tool_response": f"Process exited with code 0\nOutput:\n{ERROR}"},
        {"tool_name": "Bash", "tool_response": ERROR, "tool_input": {"command": "cat build.log"}},
        {"tool_name": "Bash", "tool_response": ERROR, "tool_input": {"command": "cd src && rg -n error"}},
        {"tool_name": "Shell", "tool_output": json.dumps({"exitCode": 0, "stdout": ERROR})},
        {"tool_name": "run_shell_command", "tool_response": {"llmContent": f"Output: {ERROR}"}},
        {"tool_name": "read_file", "tool_response": ERROR},
    ],
)
def test_a_success_an_interruption_and_a_files_content_are_no_failure(fields):
    assert Payload("failure", fields).failure_output() == ""


@pytest.mark.parametrize(
    "tool_input",
    [
        {"file_path": "my app.py"},
        {"filePath": "my app.py"},
        {"files": ["my app.py", "absent.py"]},
        {"replacements": [{"filePath": "my app.py"}, {"filePath": "./my app.py"}]},
        {"command": "*** Begin Patch\n*** Update File: my app.py\n@@\n-cat other.py\n*** End Patch"},
        {"command": "sed -n '1,200p' 'my app.py' | head"},
    ],
)
def test_the_file_that_a_tool_touched_is_found(tmp_path, tool_input):
    for name in ("my app.py", "other.py"):
        (tmp_path / name).touch()
    assert Payload("file", {"cwd": str(tmp_path), "tool_input": tool_input}).files() == [
        tmp_path / "my app.py"
    ]


def test_each_agent_is_answered_in_its_own_shape(tmp_path):
    cursor = Payload("file", {**CURSOR, "workspace_roots": [str(tmp_path)]})
    assert (cursor.session, cursor.folder, cursor.reply("x")) == ("s", tmp_path, {"additional_context": "x"})
    gemini = {"session_id": "s", "hook_event_name": "AfterTool"}
    for fields, event in ((VSCODE, "PostToolUse"), (gemini, "AfterTool")):
        payload = Payload("failure", fields)
        assert payload.session == "s"
        assert payload.reply("x") == {
            "hookSpecificOutput": {"hookEventName": event, "additionalContext": "x"}
        }


def test_nothing_is_offered_where_the_agent_would_drop_it():
    assert not Payload("prompt", CURSOR).accepts_context
    assert not Payload("prompt", VSCODE).accepts_context
    assert not Payload("failure", {**CURSOR, "hook_event_name": "postToolUseFailure"}).accepts_context
    assert Payload("failure", {**CURSOR, "hook_event_name": "postToolUse"}).accepts_context
