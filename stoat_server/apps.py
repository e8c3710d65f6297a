from django.apps import AppConfig


class StoatServerConfig(AppConfig):
    name = "stoat_server"

    def ready(self) -> None:
        from stoat_server import celery  # noqa: F401 (any process may queue a task)
