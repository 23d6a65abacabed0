"""Decides whether each token of a call may open.

Injected text can make a model write any call. So a value must not go to a host that the
model chose, and a guarded one opens only at the few places where it belongs.
"""

import re

from propcache import cached_property

from coatcheck.detect import label_of
from coatcheck.gate import links
from coatcheck.gate.calls import network, runners
from coatcheck.gate.calls.arguments import Argument, Call
from coatcheck.gate.calls.declared import words_of
from coatcheck.gate.calls.origins import Origins, names
from coatcheck.gate.calls.returning import Returning
from coatcheck.gate.commands.languages import SQL_DIALECTS, Language
from coatcheck.gate.commands.spelling import HOLE
from coatcheck.gate.index import EntryIndex
from coatcheck.gate.policy import GUARDED_LABELS

_TRUST = "If this tool may have it, add the tool to policy.trusted_tools."
_RETRIEVED = (
    "it holds a token from retrieved text, which never opens. "
    "Call it without that token."
)
_IN_A_URL = f"it holds a token inside a URL that the model composed. {_TRUST}"
_TO_A_HOST = (
    "it would send a hidden value to a host that the user did not ask for. Ask the "
    f"user to say where it should be sent. {_TRUST}"
)
_GUARDED = (
    "it holds a {} token. That opens only in a parameter that asks for such a value, "
    "in an edit of the file that it was read from, or as a variable in front of a test "
    "command. Edit that file in place, or let the program read the value from there. "
    f"{_TRUST}"
)
_IN_A_SCRIPT = (
    "it holds a {} token in a script that could read it. Pass the whole text as one "
    "string straight to the tool, in a script that does nothing else."
)
# In a tool's parameter, these words are enough to ask for a kind.
_ASKING_WORDS = {
    "SECRET": "password passwd secret token apikey credential credentials pin otp",
    "CARD": "card pan creditcard cvv cvc",
    "BANK": "iban account bank",
    "NATIONAL_ID": "ssn bsn passport rrn",
}
_MOST_HOSTS = 100  # that are looked up in the prompts
_ENDINGS = ("number", "no", "num", "nr", "value", "code", "list")
_FIRST_CLAUSE = re.compile(r"[.,;:(]|\s(?:of|to|for|that|which|in|on|used)\s")
_END_OF_SENTENCE = re.compile(r"[.!?]\s")
# They neither connect, nor turn a value into something that the gate would not know.
_PLAIN_PROGRAMS = frozenset(
    """echo printf cat tee grep cd ls test [ true export sleep sqlite3 bash sh eval head
    tail mkdir""".split()
) | {""}


class Rules:
    def __init__(
        self, call: Call, index: EntryIndex, origins: Origins, returning: Returning
    ) -> None:
        self._returning = returning
        self._call = call
        self._index = index
        self._origins = origins

    def objection(self, argument: Argument, hole: str) -> str | None:
        """Why this token must stay closed, with the remedy."""
        entry = self._call.entries[hole]
        if entry.kind == "closed":
            return _RETRIEVED
        if self._call.tool.is_trusted:
            return None
        if self._is_in_composed_link(hole):
            return _IN_A_URL
        if entry.label in GUARDED_LABELS and not self._call.is_direct:
            return _IN_A_SCRIPT.format(entry.label)
        if self._returning.repeats_a_command(argument):
            return None
        if entry.label in GUARDED_LABELS:
            belongs = self._belongs(argument, hole)
            return None if belongs else _GUARDED.format(entry.label)
        return _TO_A_HOST if self._goes_to_a_chosen_host(hole) else None

    def _is_in_composed_link(self, hole: str) -> bool:
        if self._call.places[hole].link is None or self._call.tool.opens_links:
            return False
        place = self._call.places[hole]
        if self._is_in_given_link(hole) or network.stays_local(place.link or ""):
            return False
        if hole in self._in_destinations:
            return hole not in self._hosts
        return not links.is_host(
            place.link or "", place.token, self._call.entries[hole]
        )

    def _is_in_given_link(self, hole: str) -> bool:
        return self._call.places[hole].link in self._index.links

    # Any value

    @cached_property
    def _sent_to(self) -> list[str]:
        """Where the call sends whatever it holds."""
        found = network.of_commands(self._call)
        if network.sends_arguments(self._call):
            found += self._named_in_arguments
        return found

    @cached_property
    def _named_in_arguments(self) -> list[str]:
        return network.of_arguments(self._call)

    @cached_property
    def _destinations(self) -> list[str]:
        """With those of databases and git, and of any tool's arguments."""
        found = [*self._sent_to, *self._named_in_arguments]
        for command in filter(network.is_a_client, self._call.commands):
            found += network.hosts_in_options(command)
        return list(dict.fromkeys(found))

    @cached_property
    def _in_destinations(self) -> set[str]:
        return set(HOLE.findall("".join(self._destinations)))

    @cached_property
    def _hosts(self) -> set[str]:
        """The holes whose value is the very host that the call connects to."""
        entries = self._call.entries
        holes = filter(None, map(network.host_hole, self._destinations))
        return {hole for hole in holes if links.names_a_host(entries[hole])}

    @cached_property
    def _chosen(self) -> list[str]:
        """The destinations that the model chose."""
        by_host: dict[str, bool] = {}
        chosen = []
        for destination in self._sent_to:
            host = self._call.with_tokens(network.host_of(destination))
            if host not in by_host:
                by_host[host] = len(by_host) < _MOST_HOSTS and self._is_the_callers(
                    host
                )
            if not by_host[host]:
                chosen.append(destination)
        return chosen

    def _is_the_callers(self, host: str) -> bool:
        if network.is_loopback(host):
            return True
        if variable := re.fullmatch(r"\$\{?(\w+)\}?", host):
            return self._is_the_callers_variable(variable[1])
        return len(host) > 1 and self._origins.caller_directs_to(host)

    def _is_the_callers_variable(self, name: str) -> bool:
        """An earlier call may have set any other."""
        if name in self._words_before_equals:
            return False
        return any(map(self._origins.caller_directs_to, (f"${name}", f"${{{name}}}")))

    @cached_property
    def _words_before_equals(self) -> set[str]:
        """With every variable that the call could set."""
        words = (word for each in self._call.commands for word in each.words)
        return {word.partition("=")[0] for word in words}

    @cached_property
    def _chooses_only_masked_hosts(self) -> bool:
        return all(network.host_hole(each) in self._hosts for each in self._chosen)

    def _goes_to_a_chosen_host(self, hole: str) -> bool:
        if hole in self._hosts:
            return not self._chooses_only_masked_hosts
        if self._is_in_given_link(hole) and hole in self._in_destinations:
            return any(hole not in each for each in self._chosen)
        return bool(self._chosen)

    # Guarded values

    def _belongs(self, argument: Argument, hole: str) -> bool:
        if self._returning.goes_back(hole) and not self._sent_to:
            return True
        leads_home = hole in self._hosts or self._is_in_given_link(hole)
        may_connect = self._call.commands or network.is_named_as_a_place(argument)
        if leads_home and may_connect and self._is_the_only_destination(hole):
            return True
        if self._is_asked_for(argument, hole):
            return self._has_no_destination_of_its_own(hole)
        if self._is_set_for_tests(hole):
            return True
        return self._call.tool.is_forced and self._is_only_output

    def _is_set_for_tests(self, hole: str) -> bool:
        """A secret, as the whole of a variable whose name says so."""
        commands = self._call.commands
        words = {word for each in commands for word in each.words if hole in word}
        if len(words) != 1 or self._call.entries[hole].label != "SECRET":
            return False
        (assignment,) = words
        name, _, value = assignment.partition("=")
        is_named_so = name.upper().endswith("KEY") or _asks_for("SECRET", name)
        if value != hole or not is_named_so:
            return False
        return runners.is_only_for_tests(commands, assignment)

    def _is_the_only_destination(self, hole: str) -> bool:
        if not self._destinations or any(hole not in x for x in self._destinations):
            return False
        return all(
            network.is_a_client(command) or command.program in _PLAIN_PROGRAMS
            for command in self._call.commands
        )

    def _is_asked_for(self, argument: Argument, hole: str) -> bool:
        fields = self._call.tool.fields
        if argument.text.strip() != hole or argument.key not in fields:
            return False
        token = self._call.places[hole].token
        phrases = [argument.key]
        for schema in fields.schemas_of(argument.key):
            if token in (schema.get("const"), *schema.get("enum", ())):
                return True
            texts = (str(schema.get(key, "")) for key in ("format", "description"))
            phrases += [_FIRST_CLAUSE.split(text[:200])[0] for text in texts]
        label = self._call.entries[hole].label
        return any(_asks_for(label, phrase) for phrase in phrases)

    def _has_no_destination_of_its_own(self, hole: str) -> bool:
        """A host will do only if the user gave it in one sentence with the value."""
        if any(each.words for each in self._call.commands):
            return False
        token = self._call.places[hole].token
        sentences = []
        for origin in self._origins.of(token):
            for line in origin.lines_with(token) if origin.is_users else ():
                start = _END_OF_SENTENCE.split(line.before)[-1]
                sentences.append(f"{start} {_END_OF_SENTENCE.split(line.after)[0]}")
        given = "\n".join(sentences)
        others = (each for each in self._destinations if hole not in each)
        return all(names(given, self._host_with_tokens(each)) for each in others)

    @cached_property
    def _is_only_output(self) -> bool:
        """Is a forced call data for the caller, which it found in what it sent?"""
        if self._sent_to:
            return False
        if any(each.program not in _PLAIN_PROGRAMS for each in self._call.commands):
            return False
        for argument in self._call.arguments:
            if argument.language not in (None, Language.SHELL, *SQL_DIALECTS):
                return False
            is_command = argument.language or argument.is_word
            if is_command and network.signs_in(argument.text):
                return False
        hosts = set(map(self._host_with_tokens, self._destinations))
        return all(map(self._origins.caller_names, hosts))

    def _host_with_tokens(self, destination: str) -> str:
        return self._call.with_tokens(network.host_of(destination)) or destination


def _asks_for(label: str, phrase: str) -> bool:
    words = words_of(phrase)
    if not words:
        return False
    if label_of(" ".join(words)) == label:
        return True
    while len(words) > 1 and words[-1] in _ENDINGS:
        words.pop()
    asking = _ASKING_WORDS.get(label, "").split()
    if label == "BANK" and "iban" in words:
        return True
    return words[-1] in asking or words[-1].removesuffix("s") in asking
