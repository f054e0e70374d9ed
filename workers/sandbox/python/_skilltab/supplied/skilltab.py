"""The page's own tools and those of its MCP servers. The user is asked before a tool is first called."""

import json
import subprocess
from typing import Any, NamedTuple


class ToolError(Exception):
    """The tool is unknown, was not allowed, got bad arguments, or failed."""


class ToolResult(NamedTuple):
    text: str
    value: Any
    """The structured result, or else the text."""
    files: list[str]
    """Where its images and other binary results were saved."""


def _run(*args: str, stdin: str = "") -> Any:
    done = subprocess.run(
        ["/usr/bin/call-tool", "--json", *args],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode != 0:
        raise ToolError(done.stderr.removeprefix("call-tool: ").strip())
    return json.loads(done.stdout)


def list_tools() -> list[dict[str, Any]]:
    """Each has a `name`, a `description` and an `inputSchema`."""
    return _run("--list")


def call_tool(name: str, arguments: dict[str, Any] | None = None, /, **more: Any) -> ToolResult:
    return ToolResult(
        **_run("--", name, "-", stdin=json.dumps({**(arguments or {}), **more}, allow_nan=False))
    )
