from django.urls import path

from notifications import views

urlpatterns = [
    path("", views.destinations, name="destinations"),
    path("<uuid:destination_id>/", views.destination, name="destination"),
    path("<uuid:destination_id>/test/", views.test, name="test_destination"),
    path("<uuid:destination_id>/remove/", views.remove, name="remove_destination"),
]
