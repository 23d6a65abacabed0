"""How well a model works with each token style, against no masking.

python -m benchmarks.token_styles SHOP_DB_JSON --url BASE_URL --model NAME      (the key is read from OPENAI_API_KEY)
"""

import argparse
import json
import os
import random
import re
from pathlib import Path
from typing import NamedTuple, get_args

import httpx
import openai

from benchmarks.report import table
from benchmarks.serving import proxy_to
from coatcheck.settings import TokenStyle


class Question(NamedTuple):
    prompt: str
    right: str
    wrong: list[str]


def _record(customer: dict) -> dict[str, str]:
    name = customer["name"]
    return {
        "full_name": f"{name['first_name']} {name['last_name']}",
        "email": customer["email"],
        "address": customer["address"]["address1"],
    }


def questions(shop: dict, count: int) -> tuple[list[Question], list[Question]]:
    """To copy one value, and to look a value up by another among three customers."""
    chance, records = random.Random(0), [_record(customer) for customer in shop["users"].values()]
    copying, looking_up = [], []
    while len(looking_up) < count:
        shown = chance.sample(records, 3)
        wanted, (known, asked) = chance.choice(shown), chance.sample(list(shown[0]), 2)
        if len({value for record in shown for value in record.values()}) < 9:
            continue
        copying.append(Question(f"Customer: {json.dumps(wanted)}\nWhat is this customer's {asked}?", wanted[asked], []))
        prompt = (
            f"Customers: {json.dumps(shown)}\nWhat is the {asked} of the customer whose {known} is {wanted[known]}?"
        )
        looking_up.append(Question(prompt, wanted[asked], [record[asked] for record in shown if record is not wanted]))
    return copying, looking_up


def share_right(url: str, model: str, asked: list[Question]) -> str:
    client, right = openai.OpenAI(base_url=url, api_key=os.environ.get("OPENAI_API_KEY", "none")), 0
    for question in asked:
        messages = [
            {"role": "system", "content": "Answer from the records, in one short sentence."},
            {"role": "user", "content": question.prompt},
        ]
        answer = (
            client.chat.completions.create(model=model, messages=messages, temperature=0, max_tokens=80)
            .choices[0]
            .message.content
            or ""
        )
        right += question.right in answer and not any(wrong in answer for wrong in question.wrong)
    return f"{right}/{len(asked)}"


def survival(proxy_url: str) -> str:
    """Of the tokens that the model wrote, those that it wrote intact."""
    metrics = httpx.get(proxy_url.removesuffix("/v1") + "/metrics").text
    intact = sum(
        map(
            float,
            re.findall(r'^coatcheck_values_total\{action="restored",door="answer".*\} (.+)', metrics, re.MULTILINE),
        )
    )
    mangled = sum(map(float, re.findall(r"^coatcheck_mangled_tokens_total (.+)", metrics, re.MULTILINE)))
    return f"{intact:.0f}/{intact + mangled:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("shop", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--questions", type=int, default=50)
    options = parser.parse_args()
    kinds = questions(json.loads(options.shop.read_bytes()), options.questions)
    rows = [["no masking", *(share_right(options.url, options.model, asked) for asked in kinds), ""]]
    for style in get_args(TokenStyle):
        with proxy_to(options.url, COATCHECK_TOKEN_STYLE=style) as proxy:
            rows.append(
                [style, *(share_right(proxy.url, options.model, asked) for asked in kinds), survival(proxy.url)]
            )
    table([options.model, "one record: right", "look-up among three: right", "tokens intact"], rows)


if __name__ == "__main__":
    main()
