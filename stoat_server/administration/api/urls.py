import json

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import path, reverse
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from plans.observers.catalog import CODE_HOSTS
from stoat_server.administration.api import destinations, views


def docs(request: HttpRequest) -> HttpResponse:
    """Swagger UI, from the copy that django-ninja ships."""
    context = {
        "api": {"title": "Stoat administration API"},
        "swagger_settings": json.dumps({"url": reverse("admin_schema"), "deepLinking": True}),
        "add_csrf": True,
        "csrf_token": get_token(request),
    }
    return render(request, "ninja/swagger.html", context)


_TEAM = "teams/<slug:team>"

router = SimpleRouter(use_regex_path=False)
router.register("teams", views.OwnTeamViewSet, "admin-team")
router.register(f"{_TEAM}/members", views.MemberViewSet, "admin-member")
router.register(f"{_TEAM}/invitations", views.InvitationViewSet, "admin-invitation")
router.register(f"{_TEAM}/tokens", views.TokenViewSet, "admin-token")
router.register(f"{_TEAM}/repositories", views.RepositoryViewSet, "admin-repository")
router.register(f"{_TEAM}/aliases", views.AliasViewSet, "admin-alias")
router.register(f"{_TEAM}/destinations", destinations.DestinationViewSet, "admin-destination")
router.register(f"{_TEAM}/redactions", views.RedactionViewSet, "admin-redaction")
router.register(f"{_TEAM}/jobs", views.JobViewSet, "admin-job")

urlpatterns = [
    *router.urls,
    *(path(f"{_TEAM}/{host.name}/", views.host_token_view(host).as_view()) for host in CODE_HOSTS),
    path(f"{_TEAM}/queries/", views.QueriesView.as_view()),
    path(f"{_TEAM}/audit/", views.AuditView.as_view()),
    path(f"{_TEAM}/recovery/", views.RecoveryView.as_view()),
    path("account/", views.AccountView.as_view()),
    path("schema/", SpectacularJSONAPIView.as_view(), name="admin_schema"),
    path("docs/", docs),
]
