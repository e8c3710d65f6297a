import pytest


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An empty folder for a repository's files, beside empty ones for the user's and the client's."""
    monkeypatch.setenv("STOAT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in ("CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("repository", "user"):
        (tmp_path / name).mkdir()
    return tmp_path / "repository"
