from types import SimpleNamespace
from typing import Any


def mend(module: Any) -> None:
    work = module.worker

    def worker(tasks: Any, results: Any, *rest: Any) -> None:
        # A worker closes the ends that it does not use, and here they are the parent's too.
        work(SimpleNamespace(get=tasks.get), SimpleNamespace(put=results.put), *rest)

    module.worker = worker
