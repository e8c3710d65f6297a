from collections.abc import Iterable
from typing import IO, Any

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser, JSONParser
from rest_framework.request import Request

from streams.operations.arguments import json_object


class JSONObjectParser(JSONParser):
    def parse(self, stream: IO[Any], *args: Any, **kwargs: Any) -> dict[str, Any]:
        return json_object(stream.read())


class IgnoreContentType(DefaultContentNegotiation):
    """Reads every body as JSON, because `curl -d` labels its JSON as a form."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))
