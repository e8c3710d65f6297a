from django.urls import include, path

from accounts.views import errors
from stoat_server.api import client_login, rest
from stoat_server.hosting.monitoring.metrics import metrics

urlpatterns = [
    path("api/v1/", rest.api.urls),
    path("", include("accounts.urls")),
    path("account/client/", client_login.api.urls),  # after accounts, whose page is at this very address
    path("", include("stoat_server.administration.urls")),
    path("t/<slug:team>/", include("dashboard.urls")),
    path("metrics", metrics),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler429 = errors.too_many_requests  # allauth's
handler500 = errors.server_error
