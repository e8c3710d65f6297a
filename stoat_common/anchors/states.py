"""What can become of an anchor in one checkout."""

from typing import Literal

State = Literal["valid", "moved", "changed", "missing", "unverified"]
INTACT = ("valid", "moved")
DRIFTED = ("changed", "missing")

# Of an anchor that a plan awaits, which has no baseline to be compared with.
# `never_there`: an `is absent` or a `lacks` holds, with no sign in recent history that it once did not.
Presence = Literal["holds", "never_there", "no_file", "no_part", "unmet", "unreadable"]
