from django.contrib.sessions.backends import db


class SessionStore(db.SessionStore):
    def __init__(self, session_key: str | None = None) -> None:
        # Ignores a malformed cookie: a NUL in it would make the query fail.
        super().__init__(session_key if session_key and session_key.isalnum() else None)
