"""Secrets that the server must be able to read back, such as a team's GitHub token.

They are encrypted with a data key, and only that with STOAT_SECRET_KEY. So a restore on a server with
another secret key wraps one key anew, and need not know where secrets are kept.
"""

from base64 import urlsafe_b64encode
from contextlib import suppress

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from streams.models import DataKey
from streams.refusals import Conflict


def encrypt(secret: str) -> str:
    keys = data_keys() or [add_data_key(Fernet.generate_key().decode())]
    return Fernet(keys[0]).encrypt(secret.encode()).decode()


def decrypt(encrypted: str) -> str:
    for key in data_keys():
        with suppress(InvalidToken):
            return Fernet(key).decrypt(encrypted).decode()
    raise Conflict("This secret was stored under another STOAT_SECRET_KEY. Put that back, or set it again.")


def data_keys() -> list[str]:
    """The data keys that this server's secret key can decrypt."""
    keys = []
    for wrapped in DataKey.objects.order_by("id").values_list("wrapped", flat=True):
        with suppress(InvalidToken):
            keys.append(_master_key().decrypt(wrapped).decode())
    return keys


def add_data_key(key: str) -> str:
    DataKey.objects.create(wrapped=_master_key().encrypt(key.encode()).decode())
    return key


def _master_key() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("stoat data key", "", algorithm="sha256").digest()))
