import json
from typing import Any

from web import open_url


def execute(params: dict[str, Any]) -> dict[str, int]:
    with open_url(params["url"], json.dumps({params["field"]: params["text"]}).encode()) as response:
        return {"status": response.status}
