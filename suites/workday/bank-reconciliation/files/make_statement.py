"""Write March's bank export from the JSON description in the first argument."""

from __future__ import annotations

import csv
import json
import random
import sys
from decimal import Decimal
from typing import Any, NamedTuple


class Entry(NamedTuple):
    day: int
    party: str
    amount: Decimal
    memo: str


def entries(world: dict[str, Any], rng: random.Random) -> list[Entry]:
    """Return the customers' payments among a month of other business, by day."""
    found = [
        Entry(day, party, Decimal(str(amount)), memo)
        for day, party, amount, memo in world["payments"]
    ]
    for _ in range(170):
        party, memo, sign = rng.choice(world["others"])
        amount = Decimal(sign * rng.randrange(900, 190_000)) / 100
        memo = f"{memo} {rng.randrange(100_000, 999_999)}"
        found.append(Entry(rng.randint(1, 31), party, amount, memo))
    rng.shuffle(found)
    return sorted(found, key=lambda entry: entry.day)


def european(entry: Entry, serial: str) -> list[str]:
    amount = f"{entry.amount:,.2f}".translate(str.maketrans(",.", ".,"))
    return [f"{entry.day:02}.03.2026", serial, entry.party.upper(), entry.memo, amount]


def chinese(entry: Entry, serial: str) -> list[str]:
    amount = f"{abs(entry.amount):,.2f}"
    sides = ["", amount] if entry.amount > 0 else [amount, ""]
    return [f"202603{entry.day:02}", serial, entry.party, entry.memo, *sides]


def main() -> None:
    world = json.loads(sys.argv[1])
    export = world["export"]
    layout = {"european": european, "chinese": chinese}[export["layout"]]
    rows = [
        layout(entry, f"T{8_200_000 + 13 * n}")
        for n, entry in enumerate(entries(world, random.Random(world["seed"])))
    ]
    with open(export["name"], "w", encoding=export["encoding"], newline="") as file:
        writer = csv.writer(file, delimiter=export["delimiter"])
        writer.writerows([[export["title"]], [export["period"]], [], export["header"]])
        writer.writerows(rows)


if __name__ == "__main__":
    main()
