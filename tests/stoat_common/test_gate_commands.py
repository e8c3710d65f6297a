import pytest

from stoat_common.gate_commands import is_command_for


@pytest.mark.parametrize(
    ("run", "command", "same"),
    [
        ("make  test", ["make", "test"], True),
        ("make test", ["bash", "-c", "make test"], True),
        ("pytest -k 'a or (b)' \"x;y\" --n=1", ["pytest", "-k", "a or (b)", "x;y", "--n=1"], True),
        ("echo a && make test", ["sh", "-c", "echo a && make test"], True),
        ("echo a && make test", ["echo", "a", "&&", "make", "test"], False),
        ("echo a\nmake test", ["echo", "a", "make", "test"], False),
        ('test "$(make test)"', ["test", "$(make test)"], False),
        ("make test", ["make", "test", "--dry-run"], False),
        ("make test", ["sh", "-c", "make test || true"], False),
    ],
)
def test_a_command_is_a_gates_only_if_it_does_what_the_gate_says(run, command, same):
    assert is_command_for(run, command) == same
