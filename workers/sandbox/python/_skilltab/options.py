"""The command line of `python`."""

import sys
from typing import Literal, NamedTuple

Mode = Literal["script", "module", "command", "stdin", "version"]


class Options(NamedTuple):
    mode: Mode
    target: str
    args: list[str]
    flags: str
    warnings: list[str]


def usage_error(message: str) -> SystemExit:
    print(message, file=sys.stderr)
    print("usage: python3 [option] ... [-c cmd | -m mod | file | -] [arg] ...", file=sys.stderr)
    return SystemExit(2)


def parse(argv: list[str]) -> Options:
    args = argv[1:]
    flags = ""
    warnings: list[str] = []
    while args and args[0].startswith("-") and args[0] != "-":
        word = args.pop(0)
        if word == "--":
            break
        if word == "--version":
            word = "-V"
        for index, letter in enumerate(word[1:], 2):
            if letter == "V":
                return Options("version", "", [], flags, warnings)
            if letter in "cmWX":
                if not word[index:] and not args:
                    raise usage_error(f"Argument expected for the -{letter} option")
                value = word[index:] or args.pop(0)
                if letter in "cm":
                    return Options("command" if letter == "c" else "module", value, args, flags, warnings)
                if letter == "W":
                    warnings.append(value)
                break
            if letter not in "bBdEiIOPqsSuvx":
                raise usage_error(f"Unknown option: {word}")
            flags += letter
    target = args.pop(0) if args else ""
    return Options("stdin" if target in ("", "-") else "script", target, args, flags, warnings)
