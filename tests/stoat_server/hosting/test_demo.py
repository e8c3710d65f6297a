"""`.ci/run` plays the demo with no server running, from a built wheel, and `test_up` on a running one."""

import pytest

from stoat_server.hosting.services.process import ServiceError
from stoat_server.hosting.up.scratch import ScratchCommands


def test_a_sample_team_needs_a_server_to_stay_on(tmp_path):
    with pytest.raises(ServiceError, match="Start `stoat-server up` first"):
        ScratchCommands(tmp_path).run("demo", "--keep")
