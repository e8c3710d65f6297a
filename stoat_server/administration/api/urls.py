import json

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import include, path, reverse
from drf_spectacular.views import SpectacularJSONAPIView

from stoat_server.administration.api import audit, jobs, people, recovery, redaction, repositories, tokens


def docs(request: HttpRequest) -> HttpResponse:
    """Swagger UI, from the copy that django-ninja ships."""
    context = {
        "api": {"title": "Stoat administration API"},
        "swagger_settings": json.dumps({"url": reverse("admin_schema"), "deepLinking": True}),
        "add_csrf": True,
        "csrf_token": get_token(request),
    }
    return render(request, "ninja/swagger.html", context)


_team = [
    path("", people.OneTeam.as_view()),
    path("members/", people.Members.as_view()),
    path("members/<path:email>/", people.OneMember.as_view()),
    path("invitations/", people.Invitations.as_view()),
    path("invitations/<path:email>/", people.OneInvitation.as_view()),
    path("tokens/", tokens.Tokens.as_view()),
    path("tokens/<uuid:token_id>/", tokens.OneToken.as_view()),
    path("tokens/<uuid:token_id>/rotate/", tokens.Rotation.as_view()),
    path("repositories/", repositories.Repositories.as_view()),
    path("repositories/fold/", repositories.Folding.as_view()),
    path("repositories/reset-view/", repositories.ViewReset.as_view()),
    path("aliases/", repositories.Aliases.as_view()),
    path("aliases/<path:alias>/", repositories.OneAlias.as_view()),
    path("github/", repositories.GitHubSettings.as_view()),
    path("audit/", audit.Audit.as_view()),
    path("recovery/", recovery.Recoveries.as_view()),
    path("redactions/", redaction.Redactions.as_view()),
    path("redactions/preview/", redaction.RedactionPreviews.as_view()),
    path("jobs/", jobs.Jobs.as_view()),
    path("jobs/<uuid:job_id>/", jobs.OneJob.as_view()),
]

urlpatterns = [
    path("teams/", people.Teams.as_view()),
    path("teams/<slug:team>/", include(_team)),
    path("schema/", SpectacularJSONAPIView.as_view(), name="admin_schema"),
    path("docs/", docs),
]
