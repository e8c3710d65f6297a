"""The exceptions to the content security policy in the settings."""

from csp.constants import SELF
from csp.middleware import CSPMiddleware, PolicyParts
from django.http import HttpRequest, HttpResponseBase


class ContentPolicyMiddleware(CSPMiddleware):
    def get_policy_parts(
        self, request: HttpRequest, response: HttpResponseBase, report_only: bool = False
    ) -> PolicyParts:
        parts = super().get_policy_parts(request, response, report_only)
        # Signing in may redirect a form to an identity provider, and two-factor set-up draws its QR code
        # in place. The API's reference pages keep their icons in their stylesheet.
        if request.path.startswith(("/account/", "/api/")) and not report_only:
            parts.replace = {"img-src": [SELF, "data:"], "form-action": None}
        return parts
