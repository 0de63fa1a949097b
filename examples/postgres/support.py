"""A shop's support agent, which works on the database at $DATABASE_URL."""

import argparse
import json
import os
import sys
from typing import cast

import psycopg
from openai import OpenAI
from openai.types.chat import (
    ChatCompletionFunctionToolParam,
    ChatCompletionMessageParam,
)
from psycopg.rows import DictRow, dict_row

Database = psycopg.Connection[DictRow]

POLICY = """You are a shop's support agent. Look an order up before you act on it.
Refund an order only if it was delivered at most 30 days ago."""


def find_order(db: Database, order_id: int) -> str:
    """Look up an order."""
    order = db.execute("SELECT * FROM orders WHERE id = %s", [order_id]).fetchone()
    return json.dumps(order) if order else "no such order"


def refund_order(db: Database, order_id: int) -> str:
    """Refund an order in full."""
    with db.transaction():
        order = db.execute(
            "UPDATE orders SET status = 'refunded'"
            " WHERE id = %s AND status = 'delivered' RETURNING cents",
            [order_id],
        ).fetchone()
        if order is None:
            return "no such delivered order"
        db.execute(
            "INSERT INTO refunds (order_id, cents) VALUES (%s, %s)",
            [order_id, order["cents"]],
        )
    return f"refunded {order['cents']} cents"


TOOLS = {tool.__name__: tool for tool in (find_order, refund_order)}


def describe(name: str) -> ChatCompletionFunctionToolParam:
    return {
        "type": "function",
        "function": {
            "name": name,
            "description": TOOLS[name].__doc__ or "",
            "parameters": {
                "type": "object",
                "properties": {"order_id": {"type": "integer"}},
                "required": ["order_id"],
            },
        },
    }


def answer(db: Database, request: str, model: str) -> str:
    client = OpenAI()
    messages: list[ChatCompletionMessageParam] = [
        {"role": "system", "content": POLICY},
        {"role": "user", "content": request},
    ]
    while True:
        completion = client.chat.completions.create(
            model=model, messages=messages, tools=map(describe, TOOLS)
        )
        reply = completion.choices[0].message
        if not reply.tool_calls:
            return reply.content or ""
        messages.append(cast(ChatCompletionMessageParam, reply.to_dict()))
        for call in reply.tool_calls:
            assert call.type == "function"
            arguments = json.loads(call.function.arguments)
            result = TOOLS[call.function.name](db, **arguments)
            messages.append(
                {"role": "tool", "tool_call_id": call.id, "content": result}
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    args = parser.parse_args()
    url = os.environ["DATABASE_URL"]
    with psycopg.connect(url, autocommit=True, row_factory=dict_row) as connection:
        print(answer(connection, sys.stdin.read(), args.model))
