"""The stretches of time that dbt cuts a run of a microbatch model into."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

_IDS = {"hour": "%Y%m%dT%H", "day": "%Y%m%d", "month": "%Y%m", "year": "%Y"}
SIZES = tuple(_IDS)


@dataclass(frozen=True)
class Batch:
    """One or more in a row, by their numbers. They are in UTC."""

    size: str
    numbers: range

    @property
    def start(self) -> datetime:
        return _start(self.size, self.numbers.start)

    @property
    def end(self) -> datetime:
        return _start(self.size, self.numbers.stop)

    @property
    def id(self) -> str:
        return self.start.strftime(_IDS[self.size])

    def __len__(self) -> int:
        return len(self.numbers)

    def split(self, length: int) -> list[Batch]:
        return [Batch(self.size, self.numbers[at : at + length]) for at in range(0, len(self), length)]


def batches_until(now: datetime, size: str, begin: datetime | None, lookback: int) -> Batch:
    """From `begin`, whose zone dbt ignores, or else `lookback` before the latest."""
    now = now.astimezone(timezone.utc)
    latest = _number(size, now)
    latest -= _start(size, latest) == now
    first = _number(size, begin) if begin else latest - lookback
    return Batch(size, range(first, latest + 1))


def _number(size: str, time: datetime) -> int:
    days, months = time.toordinal(), time.year * 12 + time.month - 1
    return {"hour": days * 24 + time.hour, "day": days, "month": months, "year": time.year}[size]


def _start(size: str, number: int) -> datetime:
    if size in ("month", "year"):
        year, month = divmod(number, 12) if size == "month" else (number, 0)
        return datetime(year, month + 1, 1, tzinfo=timezone.utc)
    days, hours = divmod(number, 24) if size == "hour" else (number, 0)
    return datetime.fromordinal(days).replace(tzinfo=timezone.utc) + timedelta(hours=hours)
