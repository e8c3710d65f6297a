import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stoat_common.remotes import repository_name

SPELLINGS = {
    "github.com/org/repo": [
        "git@github.com:Org/Repo.git",
        "github.com:Org/Repo",
        "ssh://git@github.com:22/Org/Repo.git",
        "https://user:token@GitHub.com/org/repo.git/",
        "https://user:p@ss@github.com/org/repo",
        "https://github.com/org/repo?access_token=abc",
        "git://github.com/org/repo",
        "ssh://git@ssh.github.com:443/org/repo",
        " github.com/org/repo\n",
    ],
    "gitlab.com/grp/sub/proj": ["git@gitlab.com:grp/sub/proj.git", "https://gitlab.com/grp/sub/proj"],
    "git.corp/t/r": ["ssh://git@git.corp:2222/t/r.git", "https://git.corp/t/r"],
    "git.corp/2222/x": ["git.corp:2222/x"],
    "dev.azure.com/org/my proj/repo": [
        "https://org@dev.azure.com/org/My%20Proj/_git/repo",
        "git@ssh.dev.azure.com:v3/org/My%20Proj/repo",
        "https://org.visualstudio.com/My%20Proj/_git/repo",
        "https://org.visualstudio.com/DefaultCollection/My%20Proj/_git/repo",
        "org@vs-ssh.visualstudio.com:v3/org/My%20Proj/repo",
    ],
    "dev.azure.com/org/repo/repo": ["https://dev.azure.com/org/_git/repo"],
    "org/repo": ["Org/Repo"],
    None: [
        "/srv/r.git",
        "./a:b",
        "../r",
        "file:///srv/r",
        r"C:\r",
        "C:/r",
        "",
        "https://github.com",
        "https://user:pass/word@github.com/org/repo",
        "a/../b",
        "a" * 300,
    ],
}
SEGMENT = st.from_regex(r"[a-z][a-z0-9_-]{1,10}", fullmatch=True)


@pytest.mark.parametrize(
    ("spelling", "name"), [(s, name) for name, group in SPELLINGS.items() for s in group]
)
def test_a_remote_has_one_name(spelling, name):
    assert repository_name(spelling) == name


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"ab.:/@% ?\\[]\x00é", "://", ".git", "%2F", "_git", "dev.azure.com"])).map(
        "".join
    )
)
def test_a_name_is_its_own_name_whatever_it_came_from(text):
    name = repository_name(text)

    assert name is None or repository_name(name) == name


@settings(derandomize=True, deadline=None, database=None)
@given(SEGMENT, st.lists(SEGMENT, min_size=2, max_size=4).map("/".join), st.text("abc123:@!$%", min_size=1))
def test_ssh_and_https_agree_and_drop_any_credential(host, path, password):
    spellings = [f"git@{host}.corp:{path}.git", f"https://me:{password}@{host.upper()}.corp:8443/{path}/"]

    assert {repository_name(spelling) for spelling in spellings} == {f"{host}.corp/{path}"}
