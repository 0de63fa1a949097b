import json
import sys
from pathlib import Path

from till.drawer import takings
from till.receipt import receipt

command, path = sys.argv[1:]
sales = json.loads(Path(path).read_bytes())
print(json.dumps(takings(sales) if command == "close" else [receipt(s) for s in sales]))
