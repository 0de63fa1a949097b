"""成本表读取的文件。"""

import csv
import io

from pricepull.product import Product


def render(products: list[Product]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["sku", "name", "price", "weight_kg"])
    for p in sorted(products, key=lambda p: p.sku):
        writer.writerow([p.sku, p.name, f"{p.price:.2f}", f"{p.weight_kg:.3f}"])
    return text.getvalue()
