from django.urls import include, path

from stoat_server.administration.pages import github, jobs, recovery, redaction, repositories

_settings = [
    path("repositories/", repositories.repositories, name="repositories"),
    path("repositories/<path:name>/", repositories.repository, name="repository"),
    path("github/", github.github, name="github"),
    path("recovery/", recovery.recovery, name="recovery"),
    path("redact/", redaction.redaction, name="redact"),
    path("jobs/", jobs.jobs, name="jobs"),
]

urlpatterns = [
    path("api/admin/", include("stoat_server.administration.api.urls")),
    path("t/<slug:team>/settings/", include(_settings)),
]
