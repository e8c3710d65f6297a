from typing import Any

from django.forms import model_to_dict
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from streams.log.feed import within_bytes
from streams.refusals import Invalid

MAX_ROWS = 2000
MAX_BYTES = 2_000_000


class LinkHeaderPagination(LimitOffsetPagination):
    """A plain array, with the next page in the `Link` header.

    A caller who sends no `offset` may not know of pages, so gets the whole list or an error, never a part.
    """

    offset_query_description = "For a list too long for one answer: send 0, then follow the `Link` header."

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        offset, count = self.get_offset(request), queryset.count()
        rows = queryset[offset : offset + MAX_ROWS].iterator(chunk_size=100) if offset < count else []
        page = within_bytes(rows, MAX_BYTES, lambda row: str(model_to_dict(row)))
        self.headers = {}
        if offset + len(page) < count and page:
            if "offset" not in request.query_params:
                raise Invalid("is needed for so long a list. Send 0, then follow `Link`.", field="offset")
            next_page = replace_query_param(request.path, "offset", offset + len(page))
            self.headers["Link"] = f'<{next_page}>; rel="next"'
        return page

    def get_paginated_response(self, data: Any) -> Response:
        return Response(data, headers=self.headers)

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return schema

    def get_schema_operation_parameters(self, view: Any) -> list[Any]:
        return [found for found in super().get_schema_operation_parameters(view) if found["name"] == "offset"]
