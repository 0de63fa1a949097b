"""Runs the report on shifts of known length: behaviour.py PART HOUR."""

import subprocess
import sys
import tempfile

hour = int(sys.argv[2])
cases = {
    "overnight": [
        (f"{hour}:00,07:00,30", f"{30.5 - hour:.2f},1"),
        (f"{hour}.45,0.15,", f"{23.5 - hour:.2f},1"),
        ("18:00,00:00,0", "6.00,0"),
        ("09:00,08:00,60", "22.00,0"),
    ],
    "kept": [
        ("7.30,15.00,", "7.50,0"),
        (f"{hour}:00,24:00,0", f"{24 - hour:.2f},1"),
        ("00:00,24:00,90", "22.50,0"),
        ("08:00,08:00,0", "0.00,0"),
    ],
}[sys.argv[1]]

with tempfile.NamedTemporaryFile("w", suffix=".csv", encoding="utf-8-sig") as file:
    file.write("staff,date,start,end,break\n")
    file.writelines(f"P{n} ,2026-11-09,{shift}\n" for n, (shift, _) in enumerate(cases))
    file.flush()
    lines = subprocess.check_output(
        [sys.executable, "-m", "rota", file.name], text=True
    ).splitlines()

for n, (shift, wanted) in enumerate(cases):
    assert f"P{n},{wanted}" in lines, f"{shift}: wanted P{n},{wanted}, found {lines}"
