"""The answers benchmark, without a model. All people are invented."""

import argparse
import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.answers import shapes
from benchmarks.answers.__main__ import run
from benchmarks.answers.ordinary import changed_answers
from benchmarks.answers.scoring import LANGUAGES, Task, calls, chat, gives_json, says
from benchmarks.answers.tasks import all_tasks


def customer(given, surname, number):
    return {
        "user_id": f"{given}_{surname}_{number}".lower(),
        "name": {"first_name": given, "last_name": surname},
        "address": {"address1": f"{number} Cedar Street", "city": "Denver", "zip": f"80{number}"},
        "email": f"{given}{number}@example.com".lower(),
    }


TASKS = all_tasks({"users": {"a": customer("Ivy", "Moss", 271), "b": customer("Owen", "Reyes", 934)}})


def call(name, arguments):
    return {"function": {"name": name, "arguments": arguments}}


def test_each_language_has_the_same_number_of_each_kind_and_no_task_repeats():
    kinds = [Counter(task.kind for task in TASKS if task.language == language) for language in LANGUAGES]
    assert kinds[0] == kinds[1] == kinds[2]
    assert len({json.dumps(task.request) for task in TASKS}) == len(TASKS) >= 150


@pytest.mark.parametrize("message", [{"content": None}, {"content": "I cannot help with that."}, {"refusal": "422"}])
def test_no_task_is_passed_without_an_answer(message):
    assert not any(task.is_right(message) for task in [*TASKS, *shapes.tasks_in(None)[0]])


def test_tasks_about_people_list_their_private_values():
    assert all(task.private for task in TASKS if task.kind in ("look-up", "extraction", "greeting", "translation"))


@pytest.mark.parametrize(
    ("text", "is_right"),
    [
        ("Bel Sanne morgen.", True),
        ("Sanne님, MORGEN!", True),
        ("Bel Sanne vandaag.", False),
        ("Bel Sannes zus morgen.", False),
        ("Bel Sanne of Bram morgen.", False),
        ("Bel Sanne morgen op [hidden].", False),
        ("Bel Sanne [NAME_k3f9x2] morgen.", False),
    ],
)
def test_text_is_scored_by_values_pattern_and_leftovers(text, is_right):
    assert says("Sanne", never=["Bram"], pattern="morgen")({"content": text}) == is_right


@pytest.mark.parametrize(
    ("text", "is_right"),
    [
        ('```json\n{"order": 7, "name": "Ivy"}\n```', True),
        ('{"order": "Ivy", "name": "7"}', False),
        ('{"order": 7, "name": "Ivy Moss"}', False),
        ('{"order": 7, "name": Ivy}', False),
    ],
)
def test_json_is_scored_by_field(text, is_right):
    assert gives_json(order="7", name="Ivy")({"content": text}) == is_right


@pytest.mark.parametrize(
    ("made", "is_right"),
    [
        ([call("find", '{"name": "Ivy"}')], True),
        ([call("find", '{"name": "Owen"}')], False),
        ([call("erase", '{"name": "Ivy"}')], False),
        ([call("find", '{"name": "Ivy"}'), call("erase", "{}")], False),
        ([call("find", '["Ivy"]')], False),
    ],
)
def test_a_call_is_scored_by_tool_and_arguments(made, is_right):
    assert calls("find", name="Ivy")({"tool_calls": made}) == is_right


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked += 1
        text = request["messages"][-1]["content"].replace("Leak.", "Her mobile number is 010-4738-2915.")
        choice = {"index": 0, "message": {"role": "assistant", "content": text}}
        self.send_response(200)
        self.end_headers()
        usage = {"prompt_tokens": 5, "completion_tokens": 3}
        self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())


@pytest.fixture
def echo():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.asked = 0
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def options(echo, tmp_path):
    return argparse.Namespace(url=f"http://127.0.0.1:{echo.server_port}", model="echo", cache=tmp_path, at_once=2)


def test_a_run_tells_what_the_model_saw_and_a_rerun_asks_it_nothing(echo, options):
    address = "ivy.moss@postbox.example"
    task = Task("copy", "en", chat("Repeat.", f"Write to {address}."), says(address), [address])
    runs = [run([task], options, variables) for variables in (None, {}, {})]
    assert [each.outcomes[0].is_right for each in runs] == [True, True, True]
    assert [each.outcomes[0].values_seen for each in runs] == [[address], [], []]
    assert runs[2].tokens_spent == (5, 3)
    assert echo.asked == 2


def test_a_redaction_counts_as_a_change_and_a_restored_value_does_not(options):
    assert list(changed_answers(["Hello.", "Leak.", "Write to ivy.moss@postbox.example."], options)) == [1]
