from django.urls import include, path

from plans.observers.catalog import CODE_HOSTS
from stoat_server.administration.pages import code_hosts, jobs, queries, recovery, redaction, repositories

_settings = [
    path("repositories/", repositories.repositories, name="repositories"),
    path("repositories/<path:name>/", repositories.repository, name="repository"),
    *(path(f"{host.name}/", code_hosts.host_token, {"host": host}, name=host.name) for host in CODE_HOSTS),
    path("queries/", queries.queries, name="queries"),
    path("recovery/", recovery.recovery, name="recovery"),
    path("redact/", redaction.redaction, name="redact"),
    path("jobs/", jobs.jobs, name="jobs"),
]

urlpatterns = [
    path("api/admin/", include("stoat_server.administration.api.urls")),
    path("t/<slug:team>/settings/", include(_settings)),
    path("t/<slug:team>/settings/notifications/", include("notifications.urls")),
]
