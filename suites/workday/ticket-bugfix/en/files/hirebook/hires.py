"""Hires, as the desk exports them."""

import csv
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal


@dataclass(frozen=True)
class Hire:
    item: str
    collected: datetime
    returned: datetime
    day_rate: Decimal
    waiver_rate: Decimal


def load(path: str) -> dict[str, Hire]:
    with open(path, encoding="utf-8", newline="") as file:
        return {
            row["id"]: Hire(
                row["item"],
                datetime.fromisoformat(row["collected"]),
                datetime.fromisoformat(row["returned"]),
                Decimal(row["day_rate"]),
                Decimal(row["waiver_rate"] or 0),
            )
            for row in csv.DictReader(file)
        }
