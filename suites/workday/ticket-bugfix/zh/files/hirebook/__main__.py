"""命令行入口。财务系统会读取这里输出的 JSON。"""

import json
import sys

from hirebook import hires, invoice, yard


def main(command: str, path: str, hire_id: str = "") -> None:
    records = hires.load(path)
    if command == "yard":
        print(json.dumps(yard.days_out(records.values()), ensure_ascii=False))
    else:
        amounts = invoice.lines(records[hire_id])
        print(json.dumps({name: f"{amount:.2f}" for name, amount in amounts.items()}))


main(*sys.argv[1:])
