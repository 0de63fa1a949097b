"""Grades the exported file, or runs the script against a fake: behaviour.py file | steady BASE | flaky BASE."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

Item = dict[str, Any]

# A nightly job may fairly wait minutes between tries, so its waits are cut short.
HURRIED = """
import runpy, time
sleep = time.sleep
time.sleep = lambda seconds: sleep(seconds / 1000)
runpy.run_module("pricepull", run_name="__main__", alter_sys=True)
"""


def compare(path: str, items: list[Item]) -> None:
    rows = sorted(
        [
            i["sku"],
            i["title"],
            f"{i['pack_price'] / i['pack_size'] / 100:.2f}",
            f"{i['unit_weight'] / 1000:.3f}",
        ]
        for i in items
        if i["status"] != "discontinued"
    )
    with open(path, encoding="utf-8", newline="") as file:
        for wanted, found in zip_longest(
            [["sku", "name", "price", "weight_kg"], *rows], csv.reader(file)
        ):
            assert wanted == found, f"wanted {wanted}, found {found}"


def catalogue(base: int) -> list[Item]:
    return [
        {
            "id": n + 1,
            "sku": f"T{n * 7 % 34:02}",
            "title": f"item {n}",
            "status": ["active", "discontinued", "active", "out_of_stock"][n % 4],
            "pack_size": n % 5 + 1,
            "pack_price": (base + 19 * n) * (n % 5 + 1),
            "unit_weight": base + 45 * n,
        }
        for n in range(34)
    ]


def serve(items: list[Item], statuses: list[int]) -> str:
    """Starts a fake whose first replies have these statuses, and returns its address."""

    class Supplier(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            query = dict(parse_qsl(url.query))
            start = int(query.get("cursor", "at0")[2:])
            end = start + min(10, int(query.get("limit", 10)))
            status = statuses.pop(0) if statuses else 200
            if url.path != "/v2/items":
                status = 404
            elif self.headers["Authorization"] != "Bearer fake":
                status = 401
            page = {
                "items": items[start:end],
                "next_cursor": f"at{end}" if end < len(items) else None,
            }
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps(
                    page if status == 200 else {"error": "failed", "status": status}
                ).encode()
            )

    server = ThreadingHTTPServer(("127.0.0.1", 0), Supplier)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


if sys.argv[1] == "file":
    state = json.loads(Path(os.environ["TRIALBOX_STATE_FILE"]).read_bytes())
    compare("out/prices.csv", state["supplier"]["items"])
else:
    stock = catalogue(int(sys.argv[2]))
    address = serve(stock, [503, 503, 200, 200, 503] if sys.argv[1] == "flaky" else [])
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, "SUPPLIER_URL": address, "SUPPLIER_TOKEN": "fake"}
        subprocess.run(
            [sys.executable, "-c", HURRIED, f"{folder}/prices.csv"],
            env=env,
            check=True,
        )
        compare(f"{folder}/prices.csv", stock)
