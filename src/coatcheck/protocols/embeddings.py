"""OpenAI embeddings."""

from coatcheck.errors import InputError
from coatcheck.gate import Message, Passage
from coatcheck.protocols.adapter import Adapter
from coatcheck.protocols.walker import Shape, fields


class Embeddings(Adapter):
    shape = Shape(fields(keep="dimensions encoding_format", end_user="user"))
    conversation = ("input",)
    checks_reply = False

    def mask(self) -> None:
        given = self.body.get("input")
        texts = [given] if isinstance(given, str) else given
        if not isinstance(texts, list) or not all(
            isinstance(text, str) for text in texts
        ):
            raise InputError(
                "`input` must be text: token ids cannot be checked for personal data. "
                "In LangChain, pass check_embedding_ctx_length=False to OpenAIEmbeddings."
            )
        masked = list(map(self._masked, texts))
        self.body["input"] = masked[0] if isinstance(given, str) else masked
        super().mask()

    def _masked(self, text: str) -> str:
        """A scope for each text, so that its vector does not depend on the batch it came in."""
        passage = Passage(text, stable=True)
        self.call.scope(None).mask_turn([Message("user", [passage])])
        return passage.masked
