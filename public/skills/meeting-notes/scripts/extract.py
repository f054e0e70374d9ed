"""Picks the decisions, action items and open questions out of a transcript's sentences."""

import re
from dataclasses import dataclass, field

import phrases
from transcript import Sentence

#: How many sentences away a reply may be.
_REACH = 4
_MOST_NAMES = 200
_LONGEST_SENTENCE = 1000
_AFTER_ADDRESS = re.compile(r"(?i)[,，:：?？]|[ ]?(?:can|could|would|will) you| please|你|\W*$")


@dataclass
class Action:
    source: Sentence
    owner: str
    due: str
    #: A request that nobody has accepted yet.
    is_request: bool = False
    reply: Sentence | None = None


@dataclass
class Notes:
    speakers: list[str]
    decisions: list[Sentence] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    questions: list[Sentence] = field(default_factory=list)


class _People:
    """Finds speakers in a sentence by full name, or by a first name that only one of them has."""

    def __init__(self, speakers: list[str]) -> None:
        self._names: dict[str, str] = {}
        for speaker in speakers[:_MOST_NAMES]:
            first = (speaker.rpartition(",")[2].split() or [speaker])[0]
            self._names[first.lower()] = first if first.lower() in self._names else speaker
        self._names.update((speaker.lower(), speaker) for speaker in speakers[:_MOST_NAMES])
        names = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<![a-z])(?:{names})(?![a-z])", re.IGNORECASE)

    def full_name(self, name: str) -> str:
        return self._names.get(name.lower(), name)

    def given_a_task(self, text: str) -> str:
        for match in self._pattern.finditer(text):
            if phrases.AFTER_NAME.match(text, match.end()):
                return self.full_name(match[0])
        return ""

    def addressed(self, text: str, speaker: str) -> str:
        for match in self._pattern.finditer(text):
            before, name = text[: match.start()].rstrip(), self.full_name(match[0])
            is_set_apart = re.search(r"(?i)(?:^|[,，@]|\b(?:and|so|ok|okay|hey)|那)$", before)
            is_called = is_set_apart and _AFTER_ADDRESS.match(text, match.end())
            if name != speaker and (is_called or before.endswith(("请", "麻烦", "@"))):
                return name
        stranger = re.match(r"([A-Z][a-z]+), (?:can you|could you|would you|please)", text)
        is_filler = stranger and re.match("(?:So|Okay|Also|And|Well|Yes|Yeah|Great|Now|Then|Right|Um),", text)
        return stranger[1] if stranger and not is_filler else ""


def _plain(sentence: Sentence) -> str:
    return sentence.text[:_LONGEST_SENTENCE].replace("’", "'")


def _deadline(text: str) -> str:
    return next((match[0] for pattern in phrases.DEADLINES if (match := pattern.search(text))), "")


def _leading_name(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return match[1] if match and not phrases.NOT_A_NAME.match(match[1]) else ""


def _action(sentence: Sentence, people: _People) -> Action | None:
    text = _plain(sentence)
    is_labelled = sentence.label == "action"
    if not is_labelled and phrases.HEDGE.search(text):
        return None
    due = _deadline(text)
    is_question = phrases.QUESTION.search(text)
    if not is_question:
        if phrases.PROMISE.search(text) or (due and phrases.DATED_PROMISE.search(text)):
            return Action(sentence, sentence.speaker, due)
        name = _leading_name(phrases.NAME_TO_TASK, text)
        if is_labelled:
            name = name or _leading_name(phrases.NAME_THEN_COLON, text)
        # Without a label or a deadline, "Marketing will..." is as likely a forecast as a task.
        trusted = is_labelled or due or not sentence.speaker
        if owner := people.given_a_task(text) or (people.full_name(name) if trusted else ""):
            return Action(sentence, owner, due)
    if phrases.REQUEST.search(text) and not phrases.SMALL_TALK.search(text):
        return Action(sentence, people.addressed(text, sentence.speaker), due, is_request=True)
    is_unowned = phrases.UNOWNED.search(text) or (due and phrases.DATED_UNOWNED.search(text))
    return Action(sentence, "", due) if is_labelled or (is_unowned and not is_question) else None


def _reply_to(sentences: list[Sentence], index: int) -> list[Sentence]:
    """The start of what the next speaker says."""
    reply: list[Sentence] = []
    for sentence in sentences[index + 1 : index + 1 + _REACH]:
        if reply and sentence.speaker != reply[0].speaker:
            break
        if sentence.speaker != sentences[index].speaker:
            reply.append(sentence)
    return reply[:2]


def _settle(action: Action, reply: list[Sentence]) -> bool:
    """Applies the reply to a request or an unowned task. Returns False when it is a refusal."""
    if not reply or action.owner not in ("", reply[0].speaker):
        return True
    for sentence in reply:
        text = _plain(sentence)
        if phrases.PROMISE.search(text) and phrases.POINTS_BACK.search(text):
            action.owner, action.is_request, action.reply = sentence.speaker, False, sentence
            action.due = _deadline(text) or action.due
            return True
    if action.is_request and any(phrases.REFUSAL.search(_plain(sentence)) for sentence in reply):
        return False
    if action.is_request and phrases.CONSENT.search(first := _plain(reply[0])):
        action.owner, action.is_request = reply[0].speaker, False
        if due := _deadline(first):
            action.due, action.reply = due, reply[0]
    return True


def _is_left_open(sentences: list[Sentence], index: int) -> bool:
    text = _plain(sentences[index])
    is_slight = len(text.split()) < 4 if text.isascii() else len(text) < 6
    if not phrases.QUESTION.search(text) or is_slight or phrases.SMALL_TALK.search(text):
        return False
    if not sentences[index].speaker or index == len(sentences) - 1:
        return True
    # A doubt far into a long reply is part of an answer.
    reply = " ".join(map(_plain, _reply_to(sentences, index)))[:60]
    return bool(phrases.NO_ANSWER.search(reply) or phrases.UNSETTLED.search(reply))


def extract(sentences: list[Sentence]) -> Notes:
    notes = Notes(list(dict.fromkeys(sentence.speaker for sentence in sentences if sentence.speaker)))
    people = _People(notes.speakers)
    last_reply = None
    for index, sentence in enumerate(sentences):
        text = _plain(sentence)
        if sentence is last_reply:
            continue
        if sentence.label == "question" or (not sentence.label and phrases.UNSETTLED.search(text)):
            notes.questions.append(sentence)
            continue
        is_firm = not sentence.label and not phrases.QUESTION.search(text) and not phrases.HEDGE.search(text)
        is_decision = sentence.label == "decision" or (is_firm and phrases.DECISION.search(text))
        if is_decision:
            notes.decisions.append(sentence)
        action = _action(sentence, people)
        if action and (action.owner or not is_decision):
            awaits_reply = action.is_request or not action.owner
            if awaits_reply and not _settle(action, _reply_to(sentences, index)):
                action.owner, action.is_request = "", False
            last_reply = action.reply or last_reply
            notes.actions.append(action)
        elif not is_decision and _is_left_open(sentences, index):
            notes.questions.append(sentence)
    return notes
