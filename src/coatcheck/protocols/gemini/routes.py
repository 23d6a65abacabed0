"""What all of Gemini's routes share, and those that generate nothing."""

from collections.abc import Iterator
from typing import ClassVar

from coatcheck.errors import InputError
from coatcheck.protocols.adapter import Adapter, Caller, DatabaseUse, Route
from coatcheck.protocols.framing import Framing
from coatcheck.protocols.gemini import files, schema
from coatcheck.protocols.gemini.fields import object_at
from coatcheck.protocols.inbound import Inbound, Part
from coatcheck.protocols.media import TextPart
from coatcheck.protocols.models import Models
from coatcheck.protocols.schema import Object
from coatcheck.protocols.walker import slots_of
from coatcheck.protocols.wire import Json

_BETAS = ("v1beta", "v1alpha")
_PARAMETERS = frozenset({"alt", "$alt", "key", "prettyPrint"})
_KEEP_STATE = ("cachedContents", "interactions", "fileSearchStores")
_ALSO_OPENAIS = ("files", "batches")  # under /v1


def routes_for(*methods: str) -> tuple[tuple[str, str], ...]:
    routes = []
    for version in ("v1", *_BETAS):
        for collection in ("models", "tunedModels"):
            path = f"/{version}/{collection}/{{model}}"
            routes += [("POST", f"{path}:{method}") for method in methods]
    return tuple(routes)


def _routes_that_keep_state() -> tuple[tuple[str, str], ...]:
    paths = ["/upload/{rest:path}"]
    paths += [f"/v1/{name}{{rest:path}}" for name in _KEEP_STATE]
    for version in _BETAS:
        names = (*_KEEP_STATE, *_ALSO_OPENAIS)
        paths += [f"/{version}/{name}{{rest:path}}" for name in names]
    return tuple(("GET POST PATCH DELETE", path) for path in paths)


class GeminiAdapter(Adapter):
    api = "gemini"
    parameters = _PARAMETERS
    framings: ClassVar[tuple[type[Framing], ...]] = ()

    @staticmethod
    def text_part(text: str) -> Json:
        return TextPart(text=text)


class EmbedContent(GeminiAdapter):
    routes = routes_for("embedContent", "batchEmbedContents")
    request = schema.EMBEDDING

    def __init__(self, caller: Caller, route: Route, body: Json) -> None:
        super().__init__(caller, route, body)
        self.checks_reply = False

    def database_use(self) -> DatabaseUse:
        return DatabaseUse.of(writes=False, reads=bool(self.caller.subject))

    def mask(self) -> None:
        for request in self.objects("requests"):
            self._mask(request)
        rest = {key: self.body.pop(key) for key in list(self.body) if key != "requests"}
        if rest:
            self._mask(rest)
        self.body |= rest

    def _mask(self, request: Json) -> None:
        """A scope for each, so that its vector does not depend on its batch."""
        parts = [Part("user", slots_of(request, self.request))]
        inbound = Inbound(parts, self.settings, self.text_part, is_stable=True)
        inbound.mask(self.caller.scope(None))
        files.put_texts_in_place(object_at(request, "content"))


class GeminiModels(Models):
    """/v1/models is OpenAI's and Anthropic's route too."""

    api = "gemini"
    parameters = _PARAMETERS | Models.parameters
    routes = tuple(
        ("GET", f"/{version}/models{one}")
        for version in _BETAS
        for one in ("", "/{model}")
    )


class StateAtGoogle(GeminiAdapter):
    """These routes are known only so that their refusal can give its cause."""

    routes = _routes_that_keep_state()
    needs_own_key = True  # in watch mode, which passes them on
    request = Object({})

    def messages(self) -> Iterator[Part]:
        raise InputError(
            "Cached content, interactions, batches and uploaded files stay at Google, "
            "where later requests would use them without crossing the gate, so nothing "
            "was passed on. Use generateContent with the whole history, and send files "
            "as inlineData."
        )
