"""Calls a task's grade function, and prints what it returns on the last line."""

import json
import runpy
import shutil
import sys
from pathlib import Path


def main(code: Path, transcript: Path, truth: Path, workspace: Path) -> None:
    if truth.is_dir():
        shutil.copytree(truth, workspace / "gt", symlinks=True)
    lines = transcript.read_text(encoding="utf-8").split("\n")
    entries = [json.loads(line) for line in lines if line]
    grade = runpy.run_path(str(code))["grade"]
    scores = grade(transcript=entries, workspace_path=str(workspace))
    print("\n" + json.dumps(scores, default=str))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
