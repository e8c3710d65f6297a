"""Receipts and drafts are encrypted under keys that only the browser holds. The database reveals neither."""

import json
from base64 import urlsafe_b64encode
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.models import EncryptedValue


class Slot:
    """Holds one JSON value. `secret` both finds and decrypts it, and must include something random."""

    def __init__(self, lifetime: timedelta, *secret: object) -> None:
        digest = salted_hmac("stoat form storage", json.dumps(secret), algorithm="sha512").digest()
        self._key, self._cipher = digest[:32].hex(), Fernet(urlsafe_b64encode(digest[32:]))
        self._lifetime = lifetime

    def get(self) -> Any:
        row = EncryptedValue.objects.filter(key=self._key, expires_at__gt=timezone.now()).first()
        return json.loads(self._cipher.decrypt(row.value)) if row else None

    def add(self, value: object) -> bool:
        """Fills the slot if it is empty. Of several callers at once, one gets True."""
        EncryptedValue.objects.filter(expires_at__lte=timezone.now()).delete()
        return EncryptedValue.objects.get_or_create(key=self._key, defaults=self._columns(value))[1]

    def set(self, value: object) -> None:
        EncryptedValue.objects.update_or_create(key=self._key, defaults=self._columns(value))

    def delete(self) -> None:
        EncryptedValue.objects.filter(key=self._key).delete()

    def _columns(self, value: object) -> dict[str, Any]:
        encrypted = self._cipher.encrypt(json.dumps(value).encode()).decode()
        return {"value": encrypted, "expires_at": timezone.now() + self._lifetime}
