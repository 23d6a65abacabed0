"""Starts the proxy."""

import os
import tempfile

import uvicorn

from coatcheck.gate.gate import Gate
from coatcheck.proxy.access import refuse_unsafe_address
from coatcheck.proxy.app import create_app
from coatcheck.proxy.observer import SHARED_METRICS
from coatcheck.serving.running import OPTIONS, run


def serve(host: str, port: int, workers: int) -> None:
    """Settings come from the environment, which each worker inherits."""
    gate = Gate(lasting_tokens=True)  # a bad setting or key stops here, once, with its remedy
    refuse_unsafe_address(host, gate.settings)
    app = create_app(gate)
    if workers == 1:
        return run(app, host, port)
    with tempfile.TemporaryDirectory(prefix="coatcheck-metrics-") as folder:
        os.environ[SHARED_METRICS] = folder
        return uvicorn.run(
            f"{create_app.__module__}:create_app", factory=True, host=host, port=port, workers=workers, **OPTIONS
        )
