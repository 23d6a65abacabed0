import socket
import subprocess
import sys
import time
from pathlib import Path

from coatcheck import Gate, Settings
from coatcheck.gate.tokens import TOKEN

ROOT = Path(__file__).parents[2]
COATCHECK = [sys.executable, "-m", "coatcheck"]

NAME, EMAIL, PHONE = "Marit Oosterhuis", "marit.oosterhuis@postvak.nl", "010-4821-7735"
KOREAN_NAME, CARD, PASSWORD = "박서연", "4539 1488 0343 6467", "Tulp!2026blauw"
ADDRESS, IBAN = "Lindelaan 12, 3511 LX Utrecht", "NL91 ABNA 0417 1643 00"
PLANTED = (NAME, "Oosterhuis", EMAIL, PHONE, KOREAN_NAME, CARD, PASSWORD, "Lindelaan", IBAN)


def gate_with(**settings):
    return Gate(Settings(**settings))


def tokens_in(text):
    return TOKEN.findall(text)


def hidden(gate, text):
    return [text[finding.start : finding.end] for finding in gate.scan(text)]


def assert_nothing_planted(seen):
    data = seen if isinstance(seen, bytes) else str(seen).encode()
    for value in PLANTED:
        for spelling in (value.encode(), value.encode("unicode_escape"), value.encode("utf-16-le")):
            assert spelling not in data


def bytes_under(folder):
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


def run(*arguments, given=b"", expect=0):
    data = given.encode() if isinstance(given, str) else given
    done = subprocess.run([*COATCHECK, *map(str, arguments)], input=data, capture_output=True, timeout=120, check=False)
    assert done.returncode == expect, done.stderr.decode()
    return done.stdout.decode() if expect == 0 else done.stderr.decode()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
