import os
import shutil
import subprocess

import httpx
import pytest
from starlette.responses import Response

from tests.support.helpers import EMAIL, NAME, assert_nothing_planted, free_port, is_listening, tokens_in, wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def model_url():
    server = os.environ.get("MODEL_SERVER") or shutil.which("transformers")
    if not server:
        pytest.skip(
            "needs a model server: `transformers` from transformers[serving] on PATH, or its path in MODEL_SERVER"
        )
    port = free_port()
    with subprocess.Popen(
        [server, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    ) as process:
        try:
            wait_for(lambda: is_listening(port) or process.poll() is not None, 400)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def test_a_real_model_copies_a_token_and_the_reader_gets_the_value(proxy, upstream, model_url, stream):
    written = []

    def pass_on(request):
        reply = httpx.post(model_url + request.path, json=request.body, timeout=300)
        written.append(reply.text)
        return Response(reply.content, reply.status_code, media_type=reply.headers["content-type"])

    upstream.will(pass_on)
    messages = [
        {"role": "system", "content": "Repeat the user's message exactly."},
        {"role": "user", "content": f"Hello {NAME}"},
        {"role": "assistant", "content": f"Hello {NAME}"},
        {"role": "user", "content": f"Hello {EMAIL}"},
    ]
    reply = proxy.openai().chat.completions.create(
        model=MODEL, messages=messages, temperature=0, max_tokens=40, stream=stream
    )
    answer = (
        "".join(each.choices[0].delta.content or "" for each in reply if each.choices)
        if stream
        else reply.choices[0].message.content
    )
    assert_nothing_planted(upstream.everything + "".join(written).encode())
    assert EMAIL in answer
    assert not tokens_in(answer)
