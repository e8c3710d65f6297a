"""Real agents against a scripted model. `make test-agents` runs these tests, and `make test` does not."""

import pytest

from tests.agents.rig.desk import Desk
from tests.agents.rig.programs import PROGRAMS


@pytest.fixture
def make_desk(tmp_path_factory):
    """`make_desk("claude", checkout)` wires the checkout, commits that, and has the agent trust it."""
    desks = []

    def make(agent, checkout, also_wired=()):
        done = checkout.stoat("setup", *(f"--agent={name}" for name in (agent, *also_wired)))
        assert done.returncode == 0, done.stderr
        checkout.commit()
        desks.append(Desk(PROGRAMS[agent](), checkout, tmp_path_factory.mktemp(agent)))
        desks[-1].program.prepare(desks[-1])
        return desks[-1]

    yield make
    for desk in desks:
        desk.model.shutdown()
        desk.model.server_close()
