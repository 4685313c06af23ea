from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest


@pytest.fixture
def yesterday(ha):
    """Midnight at the start of yesterday, in Home Assistant's time zone."""
    now = datetime.now(ZoneInfo(ha.time_zone))
    return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=1)


@pytest.fixture
async def record_history(anyio_backend, ha):
    """`ha.record_history`, for entities that are removed again after the test."""
    entity_ids = []

    async def record_and_track(entity_id, rows, **attributes):
        entity_ids.append(entity_id)
        await ha.record_history(entity_id, rows, **attributes)

    yield record_and_track
    for entity_id in entity_ids:
        await ha.remove_state(entity_id)
