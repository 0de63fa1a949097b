"""Paid time."""

from datetime import timedelta


def clock(text: str) -> timedelta:
    hour, minute = map(int, text.split(":"))
    if hour > 23:
        raise ValueError(text)
    return timedelta(hours=hour, minutes=minute)


def length(start: str, end: str) -> int:
    return (clock(end) - clock(start)).seconds // 60


def paid(shift: dict[str, str]) -> int:
    return length(shift["start"], shift["end"]) - int(shift["break"])
