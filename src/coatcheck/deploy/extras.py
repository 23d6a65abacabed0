"""Finds what an installation lacks. Run as a module, it prints that as JSON."""

import json
import re
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from importlib import import_module, metadata

from coatcheck.errors import SetupError

# An extra's own code is imported too, which finds a dependency that nobody declared.
_OWN_MODULES = {
    "desk": ["coatcheck.desk.web.app"],
    "knowledge": ["coatcheck.knowledge.prepare", "coatcheck.knowledge.index"],
}
_OWN_MODULES["all"] = [
    module for modules in _OWN_MODULES.values() for module in modules
]
_REQUIREMENT = re.compile(
    r"([\w.-]+)[^;]*; extra == .([\w.-]+)."
)  # one for some platforms only does not match
_TOP_MODULE = re.compile(r"([A-Za-z]\w*)(?:/__init__\.py|\.py|\.[\w-]+\.so)")
_SECONDS = 100
_one_at_a_time = threading.Lock()


def faults(extras: Sequence[str]) -> list[str]:
    """The imports happen in a child process, so that a server does not keep their memory."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        with _one_at_a_time:
            done = subprocess.run(
                command,
                input=json.dumps(extras),
                capture_output=True,
                text=True,
                timeout=_SECONDS,
                check=True,
            )
    except subprocess.SubprocessError:
        raise SetupError(
            "Importing the extras crashed or hung. Install them again in a clean environment."
        ) from None
    found: list[str] = json.loads(done.stdout.splitlines()[-1])
    return found


def _faults_of(extra: str) -> Iterator[str]:
    ours = metadata.distribution("coatcheck")
    if extra not in ours.metadata.get_all("Provides-Extra", []):
        yield "this build has no extra of that name"
        return
    modules = list(_OWN_MODULES.get(extra, []))
    for match in map(_REQUIREMENT.fullmatch, ours.requires or []):
        if match and match[2] == extra:
            try:
                modules += _top_modules(match[1])
            except metadata.PackageNotFoundError:
                yield f"{match[1]} is not installed"
    for module in modules:
        try:
            import_module(module)
        except Exception as error:
            missing = error.__context__ if isinstance(error, SetupError) else error
            cause = (
                f"no module {missing.name}"
                if isinstance(missing, ModuleNotFoundError)
                else type(error).__name__
            )
            yield f"{module} does not import ({cause})"


def _top_modules(package: str) -> list[str]:
    matches = (
        _TOP_MODULE.fullmatch(file.as_posix()) for file in metadata.files(package) or []
    )
    return [
        match[1]
        for match in matches
        if match and match[1] != "tests" and "__" not in match[1]
    ]


if __name__ == "__main__":
    print(
        "\n"
        + json.dumps(
            [
                f"{extra}: {fault}"
                for extra in json.load(sys.stdin)
                for fault in _faults_of(extra)
            ]
        )
    )
