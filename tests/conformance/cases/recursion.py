import copy
import functools
import json


def plain(n):
    return n and plain(n - 1) + 1


@functools.cache
def cached(n):
    return n and cached(n - 1) + 1


def generated(n):
    return n and sum(generated(n - 1) for _ in "x") + 1


class Endless:
    def __getattr__(self, name):
        return self.other

    def __repr__(self):
        return repr([Endless()])

    def __eq__(self, other):
        return [Endless()] == [other]

    def __str__(self):
        return f"{self}"


nested = json.loads("[" * 300 + "]" * 300)
print(plain(980), cached(600), generated(480), copy.deepcopy(nested) == nested)
for endless in (plain, cached, generated, lambda _: Endless().x, lambda _: Endless() == 1):
    try:
        endless(-1)
    except RecursionError:
        print("RecursionError")
for show in (repr, str):
    try:
        show(Endless())
    except RecursionError:
        print("RecursionError")
