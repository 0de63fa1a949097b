"""The supplier's API."""

import json
import os
from decimal import Decimal
from urllib.request import Request, urlopen

from pricepull.product import Product


def products() -> list[Product]:
    headers = {"Authorization": "Bearer " + os.environ["SUPPLIER_TOKEN"]}
    request = Request(os.environ["SUPPLIER_URL"] + "/v1/products", headers=headers)
    with urlopen(request, timeout=30) as reply:
        rows = json.load(reply, parse_float=Decimal)
    return [Product(r["code"], r["name"], r["price"], r["weight"]) for r in rows]
