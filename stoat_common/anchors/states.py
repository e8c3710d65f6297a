"""What can become of an anchor in one checkout."""

from typing import Literal

State = Literal["valid", "moved", "changed", "missing", "unverified"]
INTACT = ("valid", "moved")
DRIFTED = ("changed", "missing")
