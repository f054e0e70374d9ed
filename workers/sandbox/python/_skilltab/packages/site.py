"""The read-only folders in which the page's packages appear. `requests.ts` is the other side."""

import json
import os
import sys
from typing import Any

from .. import host


class PackageError(Exception):
    """The page refused or failed, and its message says why."""


class Site:
    def __init__(self) -> None:
        self.path: str = host.worker.newSite()
        self.versions: dict[str, str] = {}

    def ask(self, question: object) -> Any:
        text = json.dumps(question)
        if host.can_wait() and question != "given":
            reply = host.wait(host.worker.askAboutPackages(self.path, text))
        else:
            reply = host.worker.answerAtHand(self.path, text)
            if not reply:
                raise SystemExit(1)
        answer = json.loads(reply)
        if answer["mounted"]:
            self.versions.update(answer["mounted"])
            self._forget_listings()
        for warning in answer.get("warnings", []):
            print(f"WARNING: {warning}", file=sys.stderr)
        if "error" in answer:
            raise PackageError(answer["error"])
        return answer.get("value")

    def activate(self) -> None:
        """Last on the path, and with no `.pth` file run: a package does nothing until it is imported."""
        if self.versions and self.path not in sys.path:
            sys.path.append(self.path)
            os.putenv("LD_LIBRARY_PATH", f"/usr/lib:{self.path}")

    def _forget_listings(self) -> None:
        for folder in [folder for folder in sys.path_importer_cache if folder.startswith(self.path)]:
            del sys.path_importer_cache[folder]
        if metadata := sys.modules.get("importlib.metadata"):
            metadata.MetadataPathFinder.invalidate_caches()
