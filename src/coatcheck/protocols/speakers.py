"""Tells a person from a program, by a message's `name` or by the system prompt."""

import re
from collections.abc import Sequence

from coatcheck.detect import is_ordinary_word
from coatcheck.gate import Message

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\dA-Za-z_]+")
_YOU_ARE = re.compile(r"You are (?:an? )?(\w++)")
_ROLES = frozenset(
    """admin advisor agent ai analyst analyzer api architect assistant bot browser
    builder caller chat chatbot checker classifier client coach coder coordinator
    copilot critic customer debugger designer developer dispatcher editor engineer
    evaluator example executor expert extractor generator gpt grader guide helper host
    human interviewer judge llm manager model moderator narrator observer operator
    optimizer orchestrator parser planner programmer proxy reporter researcher retriever
    reviewer router runner scheduler scientist scraper search searcher service solver
    specialist student summariser summarizer supervisor support surfer system teacher
    tester tool translator triage tutor user validator verifier worker writer""".split()
)


def is_a_program(name: str, *, speaks_as_model: bool) -> bool:
    """`planner` and `CodeReviewer` are. `Mark`, and `noor_agent`, may be people."""
    words = [word.lower() for word in _WORDS.findall(name[:100])]
    if not all(word in _ROLES or is_ordinary_word(word) for word in words):
        return False
    return (speaks_as_model and name.islower()) or (bool(words) and words[-1] in _ROLES)


def name_of_model(model: str, messages: Sequence[Message]) -> str:
    """What the system prompt calls the model, if that is a word of the model's id."""
    words = re.findall("[a-z]{4,}", model[:200].lower())
    for message in messages:
        for segment in message.segments if message.role == "system" else ():
            called = _YOU_ARE.match(segment.text)
            if called and called[1].lower() in words:
                return called[1].lower()
    return ""
