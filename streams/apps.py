from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

from streams.postgres.connection import prepare_if_direct


class StreamsConfig(AppConfig):
    name = "streams"

    def ready(self) -> None:
        connection_created.connect(prepare_if_direct)
        # Importing these fills the registries of event types, projections, tasks and operations.
        autodiscover_modules("events", "projections", "tasks", "operations")
