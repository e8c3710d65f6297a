"""A top-level TOML setting. It has to come before every table, so it cannot be in Stoat's block."""

import re
import tomllib
from dataclasses import dataclass

from stoat_client.wiring.blocks import BEGIN
from stoat_client.wiring.edits import BOM, LINE_BREAK, Edit, line_ending

_MARK = "  # written by `stoat setup`"


@dataclass(frozen=True)
class WithTopSetting:
    """`rest`, and the setting as the first line. A value that the user has set is kept."""

    rest: Edit
    key: str
    value: int

    def added(self, text: str) -> str:
        text = self.rest.added(text)
        body = text.removeprefix(BOM)
        if BEGIN not in body or self.key in tomllib.loads(body):
            return text
        return f"{text.removesuffix(body)}{self.key} = {self.value}{_MARK}{line_ending(text)}{body}"

    def removed(self, text: str) -> str:
        return self.rest.removed(re.sub(rf"{self.key} = \d+{_MARK}{LINE_BREAK}", "", text))
