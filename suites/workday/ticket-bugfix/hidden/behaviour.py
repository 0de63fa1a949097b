"""Runs the command line on hires around the end of the grace period: behaviour.py PART GRACE."""

import json
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta

part, grace = sys.argv[1], int(sys.argv[2])
start = datetime.fromisoformat("2026-05-08 23:20")
rates = {"hire": grace + 13, "waiver": 7}


def run(command: str, minutes: int) -> dict[str, str]:
    end = start + timedelta(minutes=minutes)
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("id,customer,item,collected,returned,day_rate,waiver_rate\n")
        file.write(
            f"X,C,saw,{start:%F %R},{end:%F %R},{rates['hire']},{rates['waiver']}\n"
        )
        file.flush()
        words = [command, file.name] + (["X"] if command == "invoice" else [])
        return json.loads(
            subprocess.check_output([sys.executable, "-m", "hirebook", *words])
        )


if part == "yard":
    assert run("yard", 2880 + 10) == {"saw": 3}, "the yard report has changed"
else:
    for length, days in [(10, 1), (2880 + grace, 2), (2880 + grace + 1, 3)]:
        found = float(run("invoice", length)[part])
        assert found == days * rates[part], (
            f"{length} minutes: wanted {days} days, found {found / rates[part]}"
        )
