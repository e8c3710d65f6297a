"""Each agent's input and reply, in the shapes that its documentation or its source gives."""

import json

import pytest

from stoat_client.hooks.payloads import Payload
from stoat_client.hooks.responses import respond

ERROR = "error NU1102: Unable to find package"
CURSOR = {"conversation_id": "s", "cursor_version": "3.7", "cwd": ""}
VSCODE = {"sessionId": "s", "hookEventName": "PostToolUse", "timestamp": "2027-01-02T11:12:52.846Z"}
COPILOT = {"session_id": "s", "hook_event_name": "PostToolUse", "timestamp": "2027-01-02T11:12:52.846Z"}


def in_claude_code(command):
    """A command that exited 0."""
    response = {"stdout": ERROR, "stderr": "", "interrupted": False}
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": response}


def in_copilot(status):
    text = f"{ERROR}\n<shellId: 0 completed with exit code {status}>"
    return {"tool_name": "Bash", "tool_result": {"result_type": "success", "text_result_for_llm": text}}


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
        {"tool_name": "Shell", "hook_event_name": "postToolUseFailure", "error_message": ERROR},
        in_copilot(2),
        in_claude_code("make build 2>&1 | tail"),
        in_claude_code("cd api && make build 2>&1 | grep -i error | head -5"),
        in_claude_code("make build || true"),
        in_claude_code("make build; echo $?"),
        in_claude_code("make build > /tmp/build.log 2>&1; tail -20 /tmp/build.log"),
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
        in_copilot(0),
        in_claude_code("make build && make test\n"),
        in_claude_code("python -c 'import app; app.run()'"),
        in_claude_code("cat errors.py | head"),
        in_claude_code("ls; sed -n 1,9p errors.py 2>/dev/null"),
        in_claude_code("git -C api diff | tail"),
        in_claude_code("find . -name '*.py' | xargs grep error"),
        in_claude_code("for file in *.py; do cat $file; done"),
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
        {"command": "grep -n retry 'my app.py'"},
        {"command": "cd entered-already && cat 'my app.py'"},
        {"path": "my app.py", "old_str": "cat other.py"},
    ],
)
def test_the_file_that_a_tool_touched_is_found(tmp_path, tool_input):
    for name in ("my app.py", "other.py"):
        (tmp_path / name).touch()
    assert Payload("file", {"cwd": str(tmp_path), "tool_input": tool_input}).files() == [
        tmp_path / "my app.py"
    ]


@pytest.mark.parametrize(
    "tool_input", [{"command": "cd src && cat app.py"}, {"command": "cat app.py", "dir_path": "src"}]
)
def test_a_file_is_looked_for_in_the_folder_that_the_command_ran_in(tmp_path, tool_input):
    (tmp_path / "src").mkdir()
    for name in ("app.py", "src/app.py"):
        (tmp_path / name).touch()
    payload = Payload("file", {"cwd": str(tmp_path), "tool_input": tool_input})
    assert payload.files() == [tmp_path / "src/app.py"]


def test_the_briefing_that_gemini_puts_before_a_prompt_is_not_searched_for():
    fields = {"prompt": "<hook_context>Stoat, the team's shared memory</hook_context>\n\nFix the build"}
    assert Payload("prompt", fields).prompt.strip() == "Fix the build"


@pytest.mark.parametrize(
    ("tool", "reply"),
    [("stoat/record_memory", {"behavior": "allow"}), ("stoat-cloud/delete", None), ("bash", None)],
)
def test_copilot_is_allowed_stoats_tools_and_no_others(tool, reply):
    assert respond(Payload("permission", {"toolName": tool})) == reply


def test_each_agent_is_answered_in_its_own_shape(tmp_path):
    cursor = Payload("file", {**CURSOR, "workspace_roots": [str(tmp_path)]})
    assert (cursor.session, cursor.folder, cursor.reply("x")) == ("s", tmp_path, {"additional_context": "x"})
    nested = {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "x"}}
    assert Payload("failure", {"hook_event_name": "PostToolUse"}).reply("x") == nested
    for fields in (VSCODE, COPILOT):
        payload = Payload("failure", fields)
        assert (payload.session, payload.reply("x")) == ("s", {**nested, "additionalContext": "x"})
    gemini = Payload("failure", {**COPILOT, "hook_event_name": "AfterTool"})
    assert gemini.reply("x")["hookSpecificOutput"] == {"hookEventName": "AfterTool", "additionalContext": "x"}


def test_nothing_is_offered_where_the_agent_would_drop_it():
    assert not Payload("prompt", CURSOR).accepts_context
    assert not Payload("prompt", VSCODE).accepts_context
    assert Payload("failure", {**CURSOR, "hook_event_name": "postToolUseFailure"}).accepts_context
    assert Payload("failure", {**CURSOR, "hook_event_name": "postToolUse"}).accepts_context
