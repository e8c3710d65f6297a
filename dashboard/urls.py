"""A team's pages, under /t/<team>/."""

from django.urls import include, path

from dashboard.views import insights, overview, sessions

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("", include("memories.views.urls")),
    path("", include("plans.views.urls")),
    path("insights/", insights.insights, name="insights"),
    path("sessions/", sessions.sessions, name="sessions"),
    path("sessions/<uuid:token>/", sessions.session, name="session"),
]
