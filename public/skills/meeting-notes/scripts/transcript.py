"""Reads a transcript, in the layouts that meeting tools export, as sentences with their speakers."""

import html
import re
import zipfile
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

_MOST_BYTES = 20 * 1024 * 1024
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

_CLOCK = r"(?:\d{4}[-/]\d\d?[-/]\d\d? )?\d{1,2}[:：]\d\d?(?:[:：]\d\d?)?(?:[.,]\d+)?(?: ?[AaPp][Mm])?"
_TIME = rf"[\[(（]?{_CLOCK}[\])）]?"
_NAME = r"(?P<name>[^\W\d_][\w .,'’@·-]{0,39}?)(?: ?[(（][^()（）\d]{1,30}[)）])?"
_CUE = re.compile(rf"{_CLOCK} ?--> ?{_CLOCK}")
_LEADING_TIME = re.compile(rf"{_TIME}(?: ?[-–] ?{_TIME})?(?: [-–|])? ?")
_SPEAKER_LINES = [
    re.compile(r"<v(?:\.\S+)? (?P<name>[^>]{1,60})>(?P<text>.*)"),
    re.compile(rf"From {_NAME}(?: [Tt]o [^:]{{1,50}})? ?:(?P<text>.*)"),
    re.compile(rf"[\[【]{_NAME}[\]】](?: ?{_TIME})?[:：]?(?P<text>.*)"),
    re.compile(rf"{_NAME} ?{_TIME}(?:[:：](?!\d)(?P<text>.*))?"),
    re.compile(rf"{_NAME} ?(?::(?!//)(?<!\d:)|:(?= |$)|：)(?P<text>.*)"),
]
_DECORATION = re.compile(r"^(?:[-*•#]+ |>+ ?|\d{1,2}[.)] |\d{1,2}、)|\*\*|[\u200b\ufeff]")
_CAPTION_TAG = re.compile(r"<(?!v[ .])/?[\w:.]+(?: [^<>]{0,80})?>")
_NAME_PARTICLES = {"de", "van", "von", "der", "da", "la", "bin", "al"}
_LABELS = {
    "action": r"action(?: items?)?|to-?dos?|next steps?|tasks?|follow[- ]ups?|待办(?:事项)?|行动项|下一步",
    "decision": r"decisions?|decided|agreed|resolved|决定|决议|结论",
    "question": r"open (?:questions?|issues?)|待定(?:事项)?|待确认|遗留问题",
    "other": r"date|time|title|subject|topic|agenda|attendees|participants|present|absent|location|notes?"
    r"|duration|summary|meeting|updates?|discussion|due|deadline|owner|kind|language"
    r"|(?:会议)?(?:日期|时间|主题|地点|议程)|参会人员?|备注",
}
_LABEL = re.compile(
    "(?i)(?:" + "|".join(f"(?P<{kind}>{words})" for kind, words in _LABELS.items()) + ") ?(?:[:：] ?|$)"
)
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|vs))(?<!\b(?:Mrs|e\.g|i\.e|Jan|Feb|Aug|Sep|Oct|Nov|Dec))"
    r"[.!?][\"”’)]? |[。！？；]|[?!](?=[\u4e00-\u9fff])"
)


class InputError(Exception):
    """The message names the cause and the fix."""


@dataclass
class Sentence:
    text: str
    line: int
    speaker: str
    #: "action", "decision" or "question" when a label or heading says so.
    label: str


@dataclass
class _Passage:
    speaker: str
    label: str
    parts: list[tuple[int, str]] = field(default_factory=list)

    def sentences(self) -> Iterator[Sentence]:
        starts, length = [], 0
        pieces: list[str] = []
        for _, part in self.parts:
            glue = " " if pieces and not "\u3000" <= part[0] <= "\u9fff" else ""
            starts.append(length)
            pieces.append(glue + part)
            length += len(pieces[-1])
        text = "".join(pieces)
        ends = [] if self.label else [match.end() for match in _SENTENCE_END.finditer(text)]
        for start, end in zip([0, *ends], [*ends, length], strict=True):
            if sentence := text[start:end].strip():
                line = self.parts[bisect_right(starts, start) - 1][0]
                yield Sentence(sentence, line, self.speaker, self.label)


def _word_text(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo("word/document.xml").file_size > 5 * _MOST_BYTES:
                raise InputError(f"{path.name} unpacks to more than 100 MB. Save it as plain text.")
            document = ElementTree.fromstring(archive.read("word/document.xml"))
    except (zipfile.BadZipFile, zlib.error, KeyError, ElementTree.ParseError):
        raise InputError(f"{path.name} is damaged or has a password. Save it as plain text.") from None
    marks = {f"{_WORD}p": "\n", f"{_WORD}br": "\n", f"{_WORD}tab": " "}
    parts = (
        (node.text or "") if node.tag == f"{_WORD}t" else marks.get(node.tag, "") for node in document.iter()
    )
    return "".join(parts).removeprefix("\n")


def read_text(path: Path, encoding: str | None) -> str:
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path.name} is larger than 20 MB. Give the transcript as text, not a recording.")
    if path.suffix.lower() == ".docx":
        return _word_text(path)
    try:
        text = path.read_text(encoding or "utf-8-sig")
    except LookupError:
        raise InputError(f'"{encoding}" is not an encoding. Try cp1252, gb18030 or utf-16.') from None
    except UnicodeError:
        text = "\0"
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise InputError(
            f"{path.name} is not plain {encoding or 'UTF-8'} text. Give a .txt, .vtt, .srt or .docx "
            "transcript. For older text files add --encoding with cp1252, gb18030 or utf-16."
        )
    return text


def _is_name(text: str) -> bool:
    words = text.split()
    if any("\u4e00" <= letter <= "\u9fff" for letter in text):
        return len(text) <= 12 and not re.search("[我你的了是在]", text)
    capitalized = all(not word[0].islower() or word in _NAME_PARTICLES for word in words)
    return len(words) == 1 or (len(words) <= 5 and capitalized)


def _split_speaker(line: str) -> tuple[str, str]:
    for pattern in _SPEAKER_LINES:
        match = pattern.fullmatch(line)
        if match and (line.startswith("<v") or _is_name(match["name"])):
            return match["name"].strip(), (match["text"] or "").strip()
    return "", line


def _spoken_lines(text: str) -> Iterator[tuple[int, str]]:
    """Drops caption numbers, timings, comments and markup."""
    lines = [" ".join(line.split()) for line in text.split("\n")]
    has_cues = any(map(_CUE.match, lines))
    in_comment = False
    for index, line in enumerate(lines):
        if has_cues:
            before, after = lines[index - 1] if index else "", "".join(lines[index + 1 : index + 2])
            opens_comment = not before and re.match(r"(?:WEBVTT|NOTE|STYLE|REGION)\b", line)
            in_comment = bool(line and (in_comment or opens_comment)) and not _CUE.match(line)
            is_cue_id = _CUE.match(after) and (not before or line.isdigit())
            if in_comment or is_cue_id or _CUE.match(line) or not line:
                continue
            # Older Teams exports put the name on a line of its own, below the timing.
            if _CUE.match(before) and after and re.fullmatch(r"[^.,:：!?。<]+", line) and _is_name(line):
                line += ":"
            line = html.unescape(_CAPTION_TAG.sub("", line))
        yield index + 1, line


def parse(text: str) -> list[Sentence]:
    passages: list[_Passage] = []
    speaker = section = ""
    is_open = False
    spellings: dict[str, str] = {}
    for number, raw in _spoken_lines(text):
        line = _DECORATION.sub("", raw).strip()
        starts_item = line != raw
        if time := _LEADING_TIME.match(line):
            line = line[time.end() :]
        name = ""
        if not _LABEL.match(line):
            name, line = _split_speaker(line)
        if name and section and starts_item:  # "- Tom: fix the tests" under "Action items"
            name, line = "", f"{name}: {line}"
        if name:
            name = spellings.setdefault(name.casefold(), name)
            is_open = is_open and name == speaker and not line[:1].isupper() and line[:1].isascii()
            speaker, section = name, ""
        elif raw.startswith("#"):
            section = ""
        label = section
        if labelled := _LABEL.match(line):
            label, line = "" if labelled["other"] else labelled.lastgroup or "", line[labelled.end() :]
            if not line and not name:
                speaker, section = "", label
            is_open = False
        if not line:
            # An empty line ends a paragraph, and the list under a heading.
            if not raw and passages and passages[-1].label == section and is_open:
                section = ""
            is_open = is_open and bool(name)
            continue
        # A caption or a wrapped line may stop in the middle of a sentence.
        continues = is_open and not label and not starts_item and not passages[-1].label
        if not continues or (not speaker and not line[0].islower()):
            passages.append(_Passage(speaker, label))
        passages[-1].parts.append((number, line))
        is_open = True
    return [sentence for passage in passages for sentence in passage.sentences()]
