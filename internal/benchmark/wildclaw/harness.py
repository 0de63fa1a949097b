"""Calls a task's grade function, and prints what it returns on the last line."""

from __future__ import annotations

import json
import os
import runpy
import shutil
import sys
from pathlib import Path


def remove_leaks(workspace: Path, secrets: list[Path]) -> list[str]:
    """Removes and returns the links, in the workspace or reached from it, that lead to a secret."""
    secrets = [Path(os.path.realpath(secret)) for secret in [*secrets, Path("/proc")]]
    leaks, seen, folders = [], set(), [os.path.realpath(workspace)]
    while folders:
        folder = Path(folders.pop())
        if folder in seen or folder in secrets or not folder.is_dir():
            continue
        seen.add(folder)
        for entry in os.scandir(folder):
            target = Path(os.path.realpath(entry)) if entry.is_symlink() else None
            if target and any(
                s == target or s in target.parents or target in s.parents
                for s in secrets
            ):
                leaks.append(entry.path)
            elif os.path.isdir(entry):
                folders.append(str(target or entry.path))
    for leak in leaks:
        os.unlink(leak)
    return sorted(leaks)


def main(code: Path, transcript: Path, truth: Path, workspace: Path) -> None:
    if truth.is_dir():
        shutil.copytree(truth, workspace / "gt", symlinks=True)
    leaks = remove_leaks(workspace, [workspace / "gt", truth.parent])
    lines = transcript.read_text(encoding="utf-8").split("\n")
    entries = [json.loads(line) for line in lines if line]
    grade = runpy.run_path(str(code))["grade"]
    scores = grade(transcript=entries, workspace_path=str(workspace))
    if leaks and isinstance(scores, dict):
        scores["removed links to hidden files"] = ", ".join(leaks)
    print("\n" + json.dumps(scores, default=str))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
