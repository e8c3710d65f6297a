from tests.plans.conftest import pass_time

__all__ = ["pass_time"]
