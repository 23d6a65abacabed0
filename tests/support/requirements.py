"""What pyproject.toml declares."""

import tomllib

from packaging.requirements import Requirement

from tests.support.helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
USER_EXTRAS = sorted(PROJECT["optional-dependencies"].keys() - {"dev", "benchmarks"})


def requirements(*extras):
    """Of the core, of these extras, and of the extras that they bring."""
    found = {Requirement(line) for line in PROJECT["dependencies"]}
    for extra in extras:
        for requirement in map(Requirement, PROJECT["optional-dependencies"][extra]):
            found |= requirements(*requirement.extras) if requirement.name == "coatcheck" else {requirement}
    return found


def lower_bound(requirement):
    return next((each.version for each in requirement.specifier if each.operator == ">="), None)
