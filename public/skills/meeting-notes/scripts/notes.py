"""List a meeting transcript's decisions, action items and open questions."""

import argparse
import io
import re
import sys
from collections.abc import Callable
from pathlib import Path

from extract import Action, Notes, extract
from transcript import InputError, Sentence, parse, read_text

_CAVEAT = "Found by phrase rules, so items may be missing or wrong: check the quoted lines."
#: What is printed has to fit a small model's context. The file holds everything.
_PRINTED_ITEMS, _PRINTED_LENGTH = 8, 160


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the transcript: .txt, .md, .vtt, .srt or .docx")
    parser.add_argument("--owner", help="list only this person's action items")
    parser.add_argument("--encoding", help="the file's encoding if not UTF-8, such as cp1252 or gb18030")
    parser.add_argument("--output", "-o", type=Path, help="the Markdown file (default: NAME-notes.md)")
    return parser.parse_args()


def shorten(text: str) -> str:
    return text if len(text) <= _PRINTED_LENGTH else text[: _PRINTED_LENGTH - 1] + "…"


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&~])", r"\\\1", text)


def sections(notes: Notes, show: Callable[[str], str]) -> dict[str, list[str]]:
    def quote(sentence: Sentence) -> str:
        speaker = f"{show(sentence.speaker)}, " if sentence.speaker else ""
        return f'"{show(sentence.text)}" ({speaker}line {sentence.line})'

    def task(action: Action) -> str:
        owner = show(action.owner) or "No owner"
        status = " (asked, not confirmed)" if action.is_request and action.owner else ""
        due = f", {action.due}" if action.due else ""
        reply = f" → {quote(action.reply)}" if action.reply else ""
        return f"{owner}{status}{due}: {quote(action.source)}{reply}"

    return {
        "Decisions": [quote(sentence) for sentence in notes.decisions],
        "Action items": [task(action) for action in notes.actions],
        "Open questions": [quote(sentence) for sentence in notes.questions],
    }


def markdown(name: str, notes: Notes) -> str:
    lines = [f"# Meeting notes: {escape_markdown(name)}", "", _CAVEAT]
    if notes.speakers:
        lines += ["", f"Speakers: {escape_markdown(', '.join(notes.speakers))}"]
    for heading, items in sections(notes, escape_markdown).items():
        bullet = "- [ ]" if heading == "Action items" else "-"
        lines += ["", f"## {heading}", "", *([f"{bullet} {item}" for item in items] or ["None found."])]
    return "\n".join(lines) + "\n"


def keep_owner(notes: Notes, name: str) -> None:
    wanted = re.compile(rf"(?<![a-z]){re.escape(name.strip())}(?![a-z])", re.IGNORECASE)
    people = dict.fromkeys([*notes.speakers, *(action.owner for action in notes.actions if action.owner)])
    if not any(map(wanted.search, people)):
        known = shorten(", ".join(people)) or "nobody"
        raise InputError(f'"{name}" is not in this meeting, which names {known}. Change or drop --owner.')
    notes.actions = [action for action in notes.actions if wanted.search(action.owner)]


def main() -> None:
    args = parse_arguments()
    sentences = parse(read_text(args.file, args.encoding))
    if not sentences:
        raise InputError(f'{args.file.name} is empty. Give a transcript with lines such as "Name: text".')
    output = args.output or Path(f"{args.file.stem}-notes.md")
    if output.resolve() == args.file.resolve():
        raise InputError(f"the notes would overwrite {args.file.name}. Give --output another name.")
    notes = extract(sentences)
    if args.owner:
        keep_owner(notes, args.owner)
    output.write_text(markdown(args.file.name, notes), "utf-8")

    print(f"Speakers: {shorten(', '.join(notes.speakers)) or 'none named'}")
    for heading, items in sections(notes, shorten).items():
        print(f"{heading} ({len(items)}):")
        for item in items[:_PRINTED_ITEMS]:
            print(f"- {item}")
        if len(items) > _PRINTED_ITEMS:
            print(f"- and {len(items) - _PRINTED_ITEMS} more in {output}")
    print(f"{_CAVEAT} Wrote {output}.")


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        main()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: cannot use {error.filename}: {error.strerror}. Check the file's name.")
