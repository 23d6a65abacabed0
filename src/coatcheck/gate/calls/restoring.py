"""Opens the tokens of a tool call, or stops it."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace

from coatcheck.errors import BlockedError
from coatcheck.gate.calls.arguments import Call, read_calls
from coatcheck.gate.calls.declared import Tool
from coatcheck.gate.calls.opening import Opened
from coatcheck.gate.calls.origins import Origins
from coatcheck.gate.calls.returning import Returning
from coatcheck.gate.calls.rules import Rules
from coatcheck.gate.calls.writing import UnfitError, Writer
from coatcheck.gate.commands.spelling import UnquotableError
from coatcheck.gate.index import EntryIndex
from coatcheck.gate.places import Place
from coatcheck.store import Count

_MANGLED = "it holds a mangled token. Try again, and copy each token exactly."
_UNQUOTABLE = (
    "a hidden value cannot be quoted safely where its token stands. Write the token "
    "itself between plain single quotes, and not in a variable or after a `$`."
)
_UNFIT = (
    "the value behind the token for {!r} does not fit the schema. Use another token, "
    "or ask the user for the value."
)


class CallRestorer:
    """Raises BlockedError, with a remedy that a model can follow."""

    def __init__(
        self,
        tool: Tool,
        trusted_tools: Container[str],
        index: EntryIndex,
        origins: Origins,
        counts: Counter[Count],
    ) -> None:
        self._tool = tool
        self._trusted_tools = trusted_tools
        self._index = index
        self._origins = origins
        self._counts = counts

    def refuse_mangled(self) -> BlockedError:
        return self._refusal("TOKEN", _MANGLED, "mangled")

    def open(self, text: str, places: Sequence[Place]) -> list[Opened]:
        """An edit for each place, in order."""
        try:
            opened = self._opened(text, places) if places else []
        except UnquotableError:
            raise self._refusal("TOKEN", _UNQUOTABLE) from None
        except UnfitError as error:
            raise self._refusal("TOKEN", _UNFIT.format(str(error)[:80])) from None
        for each in opened:
            self._counts[Count("arguments", each.entry.label, "restored")] += 1
        self._origins.note_call(text)
        return opened

    def _opened(self, text: str, places: Sequence[Place]) -> list[Opened]:
        calls = read_calls(self._tool, text, places, self._index.entries)
        return sorted(each for call in calls for each in self._opened_in(call))

    def _opened_in(self, call: Call) -> list[Opened]:
        is_listed = call.is_direct and call.tool.name in self._trusted_tools
        if is_listed or self._tool.name in self._trusted_tools:
            call.tool = replace(call.tool, is_trusted=True)
        returning = Returning(call, self._origins)
        rules = Rules(call, self._index, self._origins, returning)
        for argument in call.arguments:
            for hole in argument.holes:
                if objection := rules.objection(argument, hole):
                    raise self._refusal(call.entries[hole].label, objection)
        writer = Writer(call, returning, self._origins)
        return [each for argument in call.arguments for each in writer.opened(argument)]

    def _refusal(
        self, label: str, reason: str, action: str = "blocked"
    ) -> BlockedError:
        self._counts[Count("arguments", label, action)] += 1
        name = self._tool.name[:80]
        return BlockedError(f"The call to the tool {name!r} was stopped: {reason}")
