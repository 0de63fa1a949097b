"""Runs the till on a total with each last digit: behaviour.py PART UP_FROM TENS TAX_PERCENT."""

import json
import subprocess
import sys
import tempfile
from typing import Any

part = sys.argv[1]
up_from, tens, tax = map(int, sys.argv[2:])
totals = [tens * 10 + digit for digit in range(10)]
rounded = [tens * 10 + (10 if digit >= up_from else 0) for digit in range(10)]


def sales(tender: str, quantity: int = 1) -> list[dict[str, Any]]:
    return [
        {
            "tender": tender,
            "lines": [
                {"item": "A", "price": p, "quantity": quantity}
                for p in (104, total - 104)
            ],
        }
        for total in totals
    ]


def run(command: str, records: list[dict[str, Any]]) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(records, file)
        file.flush()
        return json.loads(
            subprocess.check_output([sys.executable, "-m", "till", command, file.name])
        )


def same(wanted: object, found: object) -> None:
    assert wanted == found, f"wanted {wanted}, found {found}"


if part == "drawer":
    closed = run("close", sales("cash") + sales("card") + sales("cash", -1)[-1:])
    same((sum(rounded[:-1]), sum(totals)), (closed["cash"], closed["card"]))
elif part == "rest":
    receipts = run("receipts", sales("card") + sales("cash"))
    same(totals, [r["due"] for r in receipts[:10]])
    same([0] * 10, [r.get("rounding", 0) for r in receipts[:10]])
    same(totals * 2, [r["total"] for r in receipts])
    same(
        [round(t * tax / (100 + tax)) for t in totals] * 2, [r["tax"] for r in receipts]
    )
else:
    sign = -1 if part == "refunds" else 1
    receipts = run("receipts", sales("cash", sign))
    same([sign * due for due in rounded], [r["due"] for r in receipts])
    same(
        [sign * (due - total) for due, total in zip(rounded, totals)],
        [r["rounding"] for r in receipts],
    )
