from datetime import timedelta

import pytest
from django.utils import timezone


@pytest.fixture
def pass_time(time_machine):
    """`pass_time(minutes=31)` moves this process's clock forward. The clock keeps running."""
    return lambda **amount: time_machine.move_to(timezone.now() + timedelta(**amount))
