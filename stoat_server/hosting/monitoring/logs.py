"""One JSON object a line. Nothing that a caller sent, such as a token, a query or a slug, belongs in one."""

import json
import logging
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime

# What is known of the request being served. It goes on every line that the request causes.
request_fields: ContextVar[dict[str, object] | None] = ContextVar("request_fields", default=None)

# These put the path or a header into their messages.
_QUOTING_REQUESTS = ("django.request", "django.security")


def add_log_fields(**fields: object) -> None:
    if (known := request_fields.get()) is not None:
        known.update(fields)


class JsonFormatter(logging.Formatter):
    def __init__(self, quote_errors: bool) -> None:
        super().__init__()
        self._quote_errors = quote_errors

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._message(record, error),
            **(request_fields.get() or {}),
        }
        if error:
            line["error"] = list(self._describe(error))
        return json.dumps(line, default=str)

    def _message(self, record: logging.LogRecord, error: BaseException | None) -> str:
        if self._quote_errors or not (error or record.name.startswith(_QUOTING_REQUESTS)):
            return record.getMessage()
        if error:
            return type(error).__name__
        return f"A request ended in {getattr(record, 'status_code', 'a refusal')}."

    def _describe(self, error: BaseException) -> Iterator[str]:
        """Where it happened. An error's own text may quote the row or the input that caused it."""
        for cause in (*getattr(error, "exceptions", ()), error.__cause__):
            if cause:
                yield from self._describe(cause)
        for frame in traceback.extract_tb(error.__traceback__):
            yield f"{frame.filename}:{frame.lineno} in {frame.name}"
        yield repr(error) if self._quote_errors else type(error).__name__
