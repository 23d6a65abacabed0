"""Starts the proxy."""

import os
import tempfile

import uvicorn

from coatcheck.bulk import cores
from coatcheck.gate import Gate
from coatcheck.proxy.app import create_app
from coatcheck.proxy.observer import SHARED_METRICS
from coatcheck.serving import OPTIONS, refuse_unsafe_address, run
from coatcheck.settings import Settings


def serve(host: str, port: int, workers: int) -> None:
    """Settings come from the environment, which each worker inherits."""
    settings = Settings()
    if workers == 1 and "tagger_threads" not in settings.model_fields_set:
        settings = settings.model_copy(update={"tagger_threads": min(cores(), 2)})
    gate = Gate(
        settings, lasting_tokens=True
    )  # a bad setting or key stops here, once, with its remedy
    refuse_unsafe_address(host, gate.settings)
    app = create_app(gate)
    if workers == 1:
        return run(app, host, port)
    with tempfile.TemporaryDirectory(prefix="coatcheck-metrics-") as folder:
        os.environ[SHARED_METRICS] = folder
        return uvicorn.run(
            f"{create_app.__module__}:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            **OPTIONS,
        )
