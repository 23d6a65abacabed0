"""No text makes detection take more than its share of time. A stall outlasts any machine's patience."""

import subprocess

from tests.support.helpers import COATCHECK


def test_brackets_between_two_numbers_do_not_stall_the_scan():
    text = "Phone 5550134 " + "()" * 38 + " x 5550199"  # backtracking would take days
    done = subprocess.run([*COATCHECK, "scan", "--show"], input=text, capture_output=True, text=True, timeout=120)
    assert "5550134" in done.stdout
