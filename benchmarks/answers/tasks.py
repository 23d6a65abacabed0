"""Makes the tasks of `tasks.toml`, which explains its own form."""

import csv
import json
import random
import tomllib
from pathlib import Path
from string import Template
from typing import Any

from benchmarks.answers.scoring import LANGUAGES, Scorer, Task, calls, chat, gives_json, holds, says

_HERE = Path(__file__).parent
_PRIVATE = {"given", "surname", "email", "phone", "street", "account", "born", "password"}


def all_tasks(shop: dict) -> list[Task]:
    """`shop` is the database of tau2-bench's retail domain."""
    book = tomllib.loads((_HERE / "tasks.toml").read_text(encoding="utf-8"))
    rows = list(csv.DictReader((_HERE / "people.csv").read_text(encoding="utf-8").splitlines()))
    customers = list(shop["users"].values())
    tasks = []
    for language in LANGUAGES:
        people = [row for row in rows if row["language"] == language]
        for number, template in enumerate(book["task"]):
            chance = random.Random(f"{language} {number}")
            cast = chance.sample(people, len(people))
            for shown, customer in zip((cast[:3], cast[-3:]), chance.sample(customers, 2), strict=True):
                task = _task(book, template, language, _fields_of(shown) | _shop_fields(customer))
                if not tasks or task.request != tasks[-1].request:
                    tasks.append(task)
    return tasks


def _fields_of(people: list[dict[str, str]]) -> dict[str, str]:
    fields = {}
    for person, suffix in zip(people, ("", "2", "3"), strict=True):
        order = "{surname}{given}" if person["language"] == "ko" else "{given} {surname}"
        fields[f"name{suffix}"] = order.format(**person)
        fields |= {key + suffix: value for key, value in person.items()}
    return fields


def _shop_fields(customer: dict) -> dict[str, str]:
    return {
        "shop_id": customer["user_id"],
        "shop_given": customer["name"]["first_name"],
        "shop_surname": customer["name"]["last_name"],
        "shop_email": customer["email"],
        "shop_street": customer["address"]["address1"],
        "shop_zip": customer["address"]["zip"],
        "shop_record": json.dumps({key: customer[key] for key in ("name", "address", "email")}),
    }


def _filled(setting: Any, language: str, fields: dict[str, str]) -> Any:
    if isinstance(setting, str):
        return Template(setting).substitute(fields)
    if isinstance(setting, list):
        return [_filled(each, language, fields) for each in setting]
    if setting.keys() == set(LANGUAGES):
        return _filled(setting[language], language, fields)
    return {key: _filled(each, language, fields) for key, each in setting.items()}


def _task(book: dict, template: dict, language: str, fields: dict[str, str]) -> Task:
    body = _filled(template.get("body", ""), language, fields)
    spec = _filled(template, language, fields | {"body": body})
    if spec["kind"] == "tool use":
        request = chat(book["system_with_tools"][language], spec[language])
        request["tools"] = [_tool(*each) for each in book["tools"].items()]
    else:
        request = chat(book["system"][language], spec[language])
    if "called" in spec:
        request["messages"] += _earlier_call(spec["result"], **spec["called"])
    return Task(spec["kind"], language, request, _scorer(spec), _private_values(request, fields))


def _tool(name: str, arguments: list[str]) -> dict:
    properties = {argument: {"type": "string"} for argument in arguments}
    return {"type": "function", "function": {"name": name, "parameters": {"type": "object", "properties": properties}}}


def _earlier_call(result: str, tool: str, **arguments: str) -> list[dict]:
    call = {"id": "call_a", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_a", "content": result},
    ]


def _scorer(spec: dict) -> Scorer:
    if "call" in spec:
        return calls(**spec["call"])
    if "json" in spec:
        return gives_json(**spec["json"])
    return says(*spec.get("says", []), never=spec.get("never", []), pattern=spec.get("pattern", ""))


def text_of(request: dict) -> str:
    """Its messages as JSON, in which no escaped line break touches a word."""
    return json.dumps(request["messages"], ensure_ascii=False).replace("\\n", " ")


def _private_values(request: dict, fields: dict[str, str]) -> list[str]:
    """A Korean surname is left out: its one syllable is in many ordinary words."""
    values = {value for key, value in fields.items() if key.removeprefix("shop_").rstrip("23") in _PRIVATE}
    return sorted(value for value in values if len(value) > 1 and holds(text_of(request), value))
