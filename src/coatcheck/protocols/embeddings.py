"""OpenAI embeddings."""

from coatcheck.errors import InputError
from coatcheck.protocols.adapter import Adapter, Caller, Route
from coatcheck.protocols.inbound import Inbound, Part
from coatcheck.protocols.schema import ID, MODEL, STABLE, Object
from coatcheck.protocols.walker import Slot
from coatcheck.protocols.wire import Json


class Embeddings(Adapter):
    routes = (("POST", "/v1/embeddings"),)
    request = Object(
        {"model": MODEL, "dimensions": ID, "encoding_format": ID, "user": STABLE}
    )
    conversation = ("input",)

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        super().__init__(caller, route, body)
        self.checks_reply = False

    def mask(self) -> None:
        given = self.body.get("input")
        if isinstance(given, str):
            self.body["input"] = self._masked(given)
        elif isinstance(given, list) and all(isinstance(text, str) for text in given):
            self.body["input"] = list(map(self._masked, given))
        else:
            raise InputError(
                "`input` must be text: token ids cannot be checked for personal data. "
                "In LangChain, pass check_embedding_ctx_length=False to "
                "OpenAIEmbeddings."
            )
        super().mask()

    def _masked(self, text: str) -> str:
        """A scope for each text, so that its vector does not depend on its batch."""
        holder = {"input": text}
        slot = Slot(holder, "input", STABLE)
        inbound = Inbound([Part("user", [slot])], self.settings, self.text_part)
        inbound.mask(self.caller.scope(None))
        return holder["input"]
