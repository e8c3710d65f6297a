"""A token is `stoat_`, 40 random hex digits and 8 of checksum, so that a mistyped one is told apart."""

import hashlib
import re
import secrets
import zlib

PREFIX = "stoat_"
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # as RFC 8628 advises: no words, and nothing to mistake for a digit


def _with_checksum(random_part: str) -> str:
    return f"{PREFIX}{random_part}{zlib.crc32(random_part.encode()):08x}"


def new_secret() -> str:
    return _with_checksum(secrets.token_hex(20))


def is_well_formed(secret: str) -> bool:
    return secret.isascii() and secret == _with_checksum(secret[len(PREFIX) : -8])


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def new_code() -> str:
    """For a person to read and type."""
    return code_from("".join(secrets.choice(_CODE_LETTERS) for _ in range(8)))


def code_from(typed: str) -> str:
    letters = re.sub("[^A-Z]", "", typed.upper())
    return f"{letters[:4]}-{letters[4:]}"
