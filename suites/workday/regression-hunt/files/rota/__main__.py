import sys

from rota import report, sheet

print(report.render(sheet.load(sys.argv[1])))
