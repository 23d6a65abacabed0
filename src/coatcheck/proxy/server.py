"""Starts the proxy."""

import gc
import os
import tempfile
from pathlib import Path

from fastapi import FastAPI

from coatcheck.errors import SetupError
from coatcheck.gate import Gate
from coatcheck.processes import cores
from coatcheck.proxy.app import create_app
from coatcheck.proxy.heap import keep_heap_small
from coatcheck.proxy.observer import SHARED_METRICS
from coatcheck.proxy.reloading import warn_of_watch_mode
from coatcheck.proxy.snapshots import Snapshots
from coatcheck.serving import refuse_unsafe_address, run, run_workers
from coatcheck.settings import Settings


def serve(host: str, port: int, workers: int) -> None:
    """Each worker inherits the environment, and gets a copy of the settings file."""
    keep_heap_small()
    settings = Settings()
    if workers == 1 and "tagger_threads" not in settings.model_fields_set:
        settings = settings.model_copy(update={"tagger_threads": min(cores(), 2)})
    # A bad setting or key stops here, once, with its remedy.
    gate = Gate(settings, lasting_tokens=True)
    refuse_unsafe_address(host, settings)
    app = _lasting_app(gate)
    warn_of_watch_mode(settings)
    if workers == 1:
        run(app, host, port, settings.shutdown_seconds)
        return
    with tempfile.TemporaryDirectory(prefix="coatcheck-workers-") as folder:
        os.environ[SHARED_METRICS] = folder
        assert settings.file is not None
        Snapshots.share(Path(folder)).save("at-start", settings.file)
        factory = f"{__name__}:{create_worker.__name__}"
        run_workers(factory, workers, host, port, settings.shutdown_seconds)


def create_worker() -> FastAPI:
    keep_heap_small()
    snapshots = Snapshots.inherited()
    file = snapshots.load("at-start") if snapshots else None
    if file is None:
        raise SetupError("The proxy's temporary folder was emptied. Restart the proxy.")
    settings = Settings(file)
    return _lasting_app(Gate(settings, lasting_tokens=True))


def _lasting_app(gate: Gate) -> FastAPI:
    """The collector waits for garbage in proportion to all that it watches, and halts
    every request while it runs. So it is not to watch what is loaded by now."""
    app = create_app(gate)
    gc.freeze()
    return app
