"""Local times and solar events at the home's location. No I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone
from itertools import product
from zoneinfo import ZoneInfo

lazy import astral.sun

TIMER_LATENCY = 0.001
"""Seconds. A timer fires just after its time, which decides a condition on the same time."""


@dataclass(slots=True)
class HomeClock:
    """All `float` times are Unix times in seconds."""

    time_zone: ZoneInfo
    latitude: float
    longitude: float
    elevation: float
    _sun_times: dict[tuple[str, date], float | None] = field(default_factory=dict)

    def localize(self, timestamp: float) -> datetime:
        """Return `timestamp` in the home's time zone."""
        return datetime.fromtimestamp(timestamp, self.time_zone)

    def iter_dates(self, start: float, end: float) -> Iterator[date]:
        """Yield the local dates from `start` to `end`."""
        first_date = self.localize(start).date()
        for day_count in range((self.localize(end).date() - first_date).days + 1):
            yield first_date + timedelta(days=day_count)

    def iter_pattern_times(
        self, start: float, end: float, hours: Sequence[int], minutes: Sequence[int], seconds: Sequence[int]
    ) -> Iterator[float]:
        """Yield the matching times. Daylight-saving time skips some, and makes others occur twice."""
        for day, hour, minute in product(self.iter_dates(start, end), hours, minutes):
            local_time = datetime.combine(day, time(hour, minute), self.time_zone)
            first, second = local_time.timestamp(), local_time.replace(fold=1).timestamp()
            if second < first:  # PEP 495: the local time does not exist.
                continue
            for minute_start, offset in product({first, second}, seconds):
                if start <= minute_start + offset < end:
                    yield minute_start + offset

    def get_sun_time(self, event: str, day: date) -> float | None:
        """Return the time of `sunrise` or `sunset` on `day`, or `None` during a polar day or night."""
        if (event, day) not in self._sun_times:
            self._sun_times[event, day] = self._calculate_sun_time(event, day)
        return self._sun_times[event, day]

    def _calculate_sun_time(self, event: str, day: date) -> float | None:
        # For Home Assistant, `day` is a day of mean solar time, whatever the time zone.
        observer = astral.Observer(self.latitude, self.longitude, float(self.elevation))
        calculate = astral.sun.sunrise if event == "sunrise" else astral.sun.sunset
        solar_offset = timedelta(hours=self.longitude / 15)
        try:
            return calculate(observer, day, timezone(solar_offset)).timestamp()
        except ValueError:
            return None
