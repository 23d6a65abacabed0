"""The built-in recognizers, written as a user's would be."""

from coatcheck.detect.rules.recognizers import (
    addresses,
    contact,
    countries,
    dates,
    finance,
    korea,
    labelled,
    names,
    netherlands,
    online,
    secrets,
    us,
)

_MODULES = (
    contact,
    finance,
    addresses,
    dates,
    online,
    secrets,
    us,
    korea,
    netherlands,
    countries,
    labelled,
    names,
)
BUILT_IN = tuple(recognizer for module in _MODULES for recognizer in module.RECOGNIZERS)
