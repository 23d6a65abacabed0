import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from coatcheck.bulk.processes import Pool
from coatcheck.errors import CoatcheckError


def test_results_come_in_order_and_few_items_are_taken_ahead():
    items = iter(range(-100, 0))
    with closing(Pool(2, os.getpid)) as pool:
        results = pool.each(abs, items, ahead=2)
        assert [next(results) for _ in range(3)] == [(-100, 100), (-99, 99), (-98, 98)]
    assert len(list(items)) > 90


def test_a_worker_that_dies_gives_the_remedy():
    with closing(Pool(2, os.getpid)) as pool, pytest.raises(CoatcheckError, match="--jobs 1"):
        list(pool.each(os._exit, [1], ahead=1))


def test_no_worker_outlives_a_killed_command():
    program = """
import os, time
from coatcheck.bulk.processes import Pool
for _ in Pool(2, os.getpid).each(time.sleep, [0, 600, 600], ahead=1):
    print("working", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as command:
        assert command.stdout.readline() == b"working\n"
        command.send_signal(signal.SIGKILL)
        assert command.communicate(timeout=30)[0] == b""  # the pipe closes only when every worker has gone
