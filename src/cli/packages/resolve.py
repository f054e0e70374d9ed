# pyright: reportMissingImports=false
"""Runs the sandbox's resolver for `skilltab pack`.

Node cannot suspend Python, so a question with no answer yet ends the run, which is repeated with the answer.
"""

import json
from typing import Any

from _skilltab.packages import provider

answers: dict[str, Any] = {}
projects: dict[str, Any] = {}
read_project = provider.read_project


class Unanswered(Exception):
    """Its argument is the question."""


def read_once(name: str, page: dict[str, str]) -> Any:
    if name not in projects:
        projects[name] = read_project(name, page)
    return projects[name]


provider.read_project = read_once


def ask(question: object) -> Any:
    key = json.dumps(question, sort_keys=True)
    if key not in answers:
        raise Unanswered(key)
    return answers[key]


def answer(key: str, value: str) -> None:
    answers[key] = json.loads(value)


def solve(text: str) -> str:
    problem = json.loads(text)
    try:
        result = provider.solve(problem, ask)
        graph = provider.Provider(problem, ask)
        for at, wheel in enumerate(result["wheels"]):
            needed = graph.get_dependencies(provider.Candidate((wheel["name"], frozenset()), wheel))
            result["wheels"][at] = {**wheel, "depends": sorted(set(map(provider.name_of, needed)))}
    except Unanswered as pending:
        result = {"question": pending.args[0]}
    except provider.Unresolvable as error:
        result = dict(zip(("code", "message"), error.args, strict=True))
    return json.dumps(result)
