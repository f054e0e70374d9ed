# pyright: reportMissingImports=false
"""Reads a project's page on a simple index, as JSON (PEP 691) or HTML (PEP 503)."""

import contextlib
import json
import platform
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin

from packaging.specifiers import SpecifierSet
from packaging.tags import compatible_tags, cpython_tags
from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

PLATFORMS = ["pyemscripten_2026_0_wasm32", "pyodide_2026_0_wasm32"]
TAGS = [*cpython_tags(platforms=PLATFORMS), *compatible_tags(interpreter="cp314", platforms=PLATFORMS)]
RANKS = {tag: -rank for rank, tag in enumerate(TAGS)}


class Project(NamedTuple):
    # The best file of each version that runs here.
    wheels: dict[Version, dict[str, Any]]
    yanked: set[Version]
    # Also those that do not run here.
    versions: set[Version]


class Links(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.files: list[dict[str, Any]] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "a":
            url, fragment = urldefrag(given.get("href") or "")
            algorithm, _, digest = fragment.partition("=")
            self.files.append({
                "filename": unquote(url.partition("?")[0].rpartition("/")[2]),
                "url": url,
                "hashes": {algorithm: digest},
                "requires-python": given.get("data-requires-python"),
                "yanked": "data-yanked" in given,
            })  # fmt: skip


def read_project(name: str, page: dict[str, str]) -> Project:
    files = json.loads(page["text"])["files"] if "json" in page["type"] else Links(page["text"]).files
    project = Project({}, set(), set())
    usable: list[tuple[int, Any, Version, dict[str, Any]]] = []
    for file in files:
        filename: str = file["filename"]
        # Old releases have names and version ranges that no standard allows.
        with contextlib.suppress(ValueError):
            if not filename.endswith(".whl"):
                project.versions.add(parse_sdist_filename(filename)[1])
            elif "-any" not in filename and "wasm32" not in filename:
                project.versions.add(Version(filename.split("-")[1]))
            else:
                owner, version, build, tags = parse_wheel_filename(filename)
                project.versions.add(version)
                ranks = [RANKS[tag] for tag in tags if tag in RANKS]
                fits = platform.python_version() in SpecifierSet(file.get("requires-python") or "")
                if owner == name and ranks and fits:
                    usable.append((max(ranks), build, version, file))
    for _, _, version, file in sorted(usable, key=lambda each: each[:2]):
        project.wheels[version] = {
            "name": name,
            "version": str(version),
            "source": "index",
            "url": urljoin(page["url"], file["url"]),
            "sha256": file.get("hashes", {}).get("sha256", ""),
            **({"size": file["size"]} if file.get("size") else {}),
        }
        if file.get("yanked"):
            project.yanked.add(version)
    return project
