"""The table that goes to payroll."""

from rota.hours import paid


def render(shifts: list[dict[str, str]]) -> str:
    lines = ["staff,hours"]
    for name in sorted({s["staff"] for s in shifts}):
        own = [s for s in shifts if s["staff"] == name]
        lines.append(f"{name},{sum(map(paid, own)) / 60:.2f}")
    return "\n".join(lines)
