"""Applies an edit to a file of a checkout or of the user's, and reverts it."""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stoat_client.home import home, write_private
from stoat_client.wiring.edits import Edit, UnusableFile

_MAX_MEGABYTES, _MAX_PERSONAL_MEGABYTES = 2, 50  # Claude Code keeps its state beside its settings
# Bytes that are not UTF-8 pass through as they are: all that Stoat adds is ASCII.
_CODEC = ("utf-8", "surrogateescape")


class WiredFile(NamedTuple):
    root: Path
    name: str
    edit: Edit
    is_personal: bool = False  # the user's own, not a repository's

    @property
    def label(self) -> str:
        return str(self.root / self.name) if self.is_personal else self.name

    @property
    def real_path(self) -> Path:
        return Path(os.path.realpath(self.root / self.name))

    def state(self) -> str:
        text = self._read() or ""
        if self.edit.added(text) == text:
            return "unchanged"
        return "out of date" if self.has_our_entries() else "missing"

    def has_our_entries(self) -> bool:
        text = self._read() or ""
        return self.edit.removed(text) != text

    def wire(self) -> str:
        before = self._read()
        text = before or ""
        after = self.edit.added(text)
        if after == text:
            return "unchanged"
        if self.edit.removed(text) == text:
            self._back_up(before, self.edit.removed(after))
        self._write(after)
        return "created" if before is None else "updated"

    def unwire(self) -> str:
        text = self._read() or ""
        stripped = self.edit.removed(text)
        if stripped == text:
            return "unchanged"
        original = self._original(stripped)
        if original is None:
            self._delete()
        else:
            self._write(original)
        self._backup_path.unlink(missing_ok=True)
        return "deleted" if original is None else "restored"

    @property
    def _backup_path(self) -> Path:
        return home() / "setup" / hashlib.sha256(os.fsencode(self._target)).hexdigest()[:32]

    def _back_up(self, original: str | None, stripped: str) -> None:
        """Removal cannot tell an empty file, list or object that was there from one that setup made."""
        if (stripped or None) == original:
            self._backup_path.unlink(missing_ok=True)
        else:
            write_private(self._backup_path, json.dumps({"stripped": stripped, "original": original}))

    def _original(self, stripped: str) -> str | None:
        with suppress(OSError, ValueError):
            backup: dict[str, str | None] = json.loads(self._backup_path.read_bytes())
            if backup["stripped"] == stripped:
                return backup["original"]
        return stripped or None

    @property
    def _target(self) -> Path:
        """A cloned repository chooses where its links lead, so only those to its own files are followed."""
        root, target = self.root.resolve(), self.real_path
        if self.is_personal:
            return target
        if not target.is_relative_to(root) or ".git" in map(str.lower, target.relative_to(root).parts):
            raise UnusableFile("is reached through a link that leaves the repository's files")
        return target

    def _read(self) -> str | None:
        target = self._target
        if not os.path.lexists(target):
            return None
        if not target.is_file():
            raise UnusableFile("is not a file")
        megabytes = _MAX_PERSONAL_MEGABYTES if self.is_personal else _MAX_MEGABYTES
        if target.stat().st_size > megabytes * 2**20:
            raise UnusableFile(f"is larger than {megabytes} MB")
        content = target.read_bytes()
        if b"\0" in content:
            raise UnusableFile("is not UTF-8 text. Save it as UTF-8")
        return content.decode(*_CODEC)

    def _write(self, text: str) -> None:
        """Atomically, so that a running agent never reads half a file."""
        target = self._target
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}")
        try:
            # An agent may later put credentials in a user's file, and keep its mode.
            draft.touch(0o600 if self.is_personal else 0o666, exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            draft.write_bytes(text.encode(*_CODEC))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _delete(self) -> None:
        self._target.unlink()
        with suppress(OSError):  # the first folder that holds anything else stays
            for folder in Path(self.name).parents[:-1]:
                (self.root / folder).rmdir()
