"""Long-term statistics for tests."""

from datetime import timedelta

from tests.support.polling import wait_until


async def import_hourly_statistics(
    ha, statistic_id, first_hour, rows, unit="kWh", unit_class="energy", name=None
):
    """Import one of `rows` per hour from `first_hour` on, and wait until the recorder has them."""
    metadata = {
        "statistic_id": statistic_id,
        "source": statistic_id.partition(":")[0] if ":" in statistic_id else "recorder",
        "name": name,
        "unit_of_measurement": unit,
        "unit_class": unit_class,
        "has_sum": "sum" in rows[0],
        "mean_type": int("mean" in rows[0]),
    }
    stats = [
        row | {"start": (first_hour + timedelta(hours=index)).isoformat()} for index, row in enumerate(rows)
    ]
    await ha.send_command("recorder/import_statistics", metadata=metadata, stats=stats)
    await ha.flush_recorder()
    await wait_until(
        lambda: ha.send_command("recorder/get_statistics_metadata", statistic_ids=[statistic_id])
    )
