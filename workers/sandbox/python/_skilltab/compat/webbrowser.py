from typing import Any


def mend(module: Any) -> None:
    # As on a machine without a display.
    module.open = module.GenericBrowser.open = lambda *args, **options: False
