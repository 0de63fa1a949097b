"""Write a fortnight of event logs from the JSON description in the first argument."""

from __future__ import annotations

import gzip
import json
import random
import sys
from pathlib import Path
from typing import Any

DAYS = range(3, 17)
LAST_COMPRESSED_DAY = 6


class Log:
    """The events of August 2026, by day."""

    def __init__(self, world: dict[str, Any]) -> None:
        self.world = world
        self.rng = random.Random(world["seed"])
        self.days: dict[int, list[tuple[int, str]]] = {day: [] for day in DAYS}

    def add_crowd(self, crowd: dict[str, Any]) -> None:
        """Add so many distinct visitors, of whom so many buy at least once."""
        broken = self.world["broken_day"]
        days = [day for day in DAYS if (day == broken) == crowd.get("broken", False)]
        for n in range(crowd["visitors"]):
            visitor = {
                "visitor": f"v{self.rng.getrandbits(56):014x}",
                "experiment": crowd.get("experiment", self.world["experiment"]),
                "arm": crowd["arm"],
                "user_agent": self.rng.choice(crowd["agents"]),
            }
            for _ in range(2 if n % 9 == 0 else 1):
                day, second = self.rng.choice(days), self.rng.randrange(80_000)
                self.add(day, second, {"event": "view", **visitor}, 1 + (n % 13 == 0))
                if n < crowd["buyers"]:
                    purchase = {"event": "purchase", **visitor}
                    self.add(day, second + 95, purchase, crowd.get("copies", 1))

    def add(self, day: int, second: int, fields: dict[str, str], copies: int) -> None:
        clock = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
        event = {
            "id": f"e{self.rng.getrandbits(48):012x}",
            "time": f"2026-08-{day:02}T{clock}{self.world['offset']}",
            **fields,
        }
        self.days[day] += [(second, json.dumps(event) + "\n")] * copies

    def write(self, folder: Path) -> None:
        folder.mkdir()
        for day, events in self.days.items():
            name = f"events-2026-08-{day:02}.jsonl"
            data = "".join(line for _, line in sorted(events)).encode()
            if day <= LAST_COMPRESSED_DAY:
                name, data = f"{name}.gz", gzip.compress(data, 1, mtime=0)
            (folder / name).write_bytes(data)


def main() -> None:
    world = json.loads(sys.argv[1])
    log = Log(world)
    for crowd in world["crowds"]:
        log.add_crowd(crowd)
    log.write(Path("logs"))


if __name__ == "__main__":
    main()
