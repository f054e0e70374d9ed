from typing import Any
from urllib.request import Request, urlopen


def open_url(url: str, json: bytes | None = None) -> Any:
    if not url.lower().startswith(("http://", "https://")):
        raise SystemExit("The address must start with http:// or https://.")
    try:
        return urlopen(Request(url, json, {"Content-Type": "application/json"} if json else {}))
    except OSError as error:
        # An HTTP error's own text has the status, which its reason lacks.
        raise SystemExit(str(error if hasattr(error, "code") else getattr(error, "reason", error))) from None
