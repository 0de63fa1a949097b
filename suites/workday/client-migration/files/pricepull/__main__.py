import sys
from pathlib import Path

from pricepull import client, export

text = export.render(client.products())
Path(sys.argv[1]).write_text(text, encoding="utf-8")
