"""The allauth pages that Stoat has. No one signs up."""

import logging
from functools import wraps
from typing import Any

from allauth.account import views as account
from allauth.account.forms import ResetPasswordForm
from allauth.mfa.base import views as two_factor
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from allauth.socialaccount import views as providers
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.github import views as github
from allauth.socialaccount.providers.gitlab import views as gitlab
from allauth.socialaccount.providers.openid_connect import views as openid
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import path
from requests import RequestException

from accounts import mail
from accounts.actions.links import mail_sign_in_link
from accounts.views.access import View, public_page
from streams.refusals import NotFound, Unavailable

logger = logging.getLogger(__name__)


class _ResetForm(ResetPasswordForm):  # type: ignore[misc]
    def save(self, request: HttpRequest) -> None:
        """Mails a sign-in link. allauth's own has its secret in the path, which proxies log."""
        for person in self.users:
            mail_sign_in_link(person)


def _reset_password(request: HttpRequest) -> HttpResponse:
    if not mail.is_set_up():
        return render(request, "accounts/reset_without_mail.html")
    response: HttpResponse = account.PasswordResetView.as_view(form_class=_ResetForm)(request)
    return response


def _handle_provider_errors(view: View) -> View:
    @wraps(view)
    def page(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except SocialApp.DoesNotExist:
            raise NotFound("This way of signing in is not set up here.") from None
        except RequestException as error:
            logger.warning("A sign-in provider did not answer: %s", error)
            raise Unavailable("The sign-in provider did not answer. Try again, or use a password.") from error

    return page


_PAGES = [
    ("login/", account.login, "account_login"),
    ("logout/", account.logout, "account_logout"),
    ("inactive/", account.account_inactive, "account_inactive"),
    ("reauthenticate/", account.reauthenticate, "account_reauthenticate"),
    ("password/change/", account.password_change, "account_change_password"),
    ("password/set/", account.password_set, "account_set_password"),
    ("password/reset/", _reset_password, "account_reset_password"),
    ("password/reset/done/", account.password_reset_done, "account_reset_password_done"),
    ("two-factor/", two_factor.index, "mfa_index"),
    ("two-factor/authenticate/", two_factor.authenticate, "mfa_authenticate"),
    ("two-factor/reauthenticate/", two_factor.reauthenticate, "mfa_reauthenticate"),
    ("two-factor/totp/activate/", totp.activate_totp, "mfa_activate_totp"),
    ("two-factor/totp/deactivate/", totp.deactivate_totp, "mfa_deactivate_totp"),
    ("two-factor/recovery-codes/", codes.view_recovery_codes, "mfa_view_recovery_codes"),
    ("two-factor/recovery-codes/generate/", codes.generate_recovery_codes, "mfa_generate_recovery_codes"),
    ("two-factor/recovery-codes/download/", codes.download_recovery_codes, "mfa_download_recovery_codes"),
    ("providers/", providers.connections, "socialaccount_connections"),
    ("providers/cancelled/", providers.login_cancelled, "socialaccount_login_cancelled"),
    ("github/login/", _handle_provider_errors(github.oauth2_login), "github_login"),
    ("github/callback/", _handle_provider_errors(github.oauth2_callback), "github_callback"),
    ("gitlab/login/", _handle_provider_errors(gitlab.oauth2_login), "gitlab_login"),
    ("gitlab/callback/", _handle_provider_errors(gitlab.oauth2_callback), "gitlab_callback"),
    ("<slug:provider_id>/login/", _handle_provider_errors(openid.login), "openid_connect_login"),
    ("<slug:provider_id>/callback/", _handle_provider_errors(openid.callback), "openid_connect_callback"),
]

urlpatterns = [path(route, public_page(view), name=name) for route, view, name in _PAGES]
