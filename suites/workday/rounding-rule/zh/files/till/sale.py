"""收银机记录的销售单。"""

from typing import TypedDict


class Line(TypedDict):
    item: str
    price: int
    quantity: int


class Sale(TypedDict):
    tender: str
    lines: list[Line]


def subtotal(sale: Sale) -> int:
    return sum(line["price"] * line["quantity"] for line in sale["lines"])
