"""Remembers the objects that passed, so that a rebuild audits only what changed."""

import json
from pathlib import Path


class Record:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._passed: dict[str, str] = {}
        try:
            self._before = json.loads(path.read_bytes()) if path else {}
        except (OSError, ValueError):
            self._before = {}

    def has_passed(self, file: Path, rules: object) -> bool:
        return file.exists() and self._before.get(str(file)) == _fingerprint(file, rules)

    def add(self, file: Path, rules: object) -> None:
        self._passed[str(file)] = _fingerprint(file, rules)

    def save(self) -> None:
        if self._path:
            self._path.write_text(json.dumps(self._passed), encoding="utf-8")


def _fingerprint(file: Path, rules: object) -> str:
    status = file.stat()
    return repr((status.st_mtime_ns, status.st_size, rules))
