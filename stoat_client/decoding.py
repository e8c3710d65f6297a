import json

from stoat_client.errors import StoatError


def decode_text(data: bytes, what: str) -> str:
    """A file as editors and shells save it: UTF-8 with or without a BOM, or UTF-16."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise StoatError(f"{what} is not UTF-8 text (see line {line}). Save it as UTF-8.") from None
