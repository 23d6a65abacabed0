from contextlib import ExitStack
from dataclasses import dataclass

import anthropic
import httpx
import openai
import pytest

from coatcheck import Gate, Settings
from coatcheck.proxy.app import create_app
from coatcheck.serving.running import in_background


@dataclass
class Proxy:
    url: str

    def openai(self, **headers):
        return openai.OpenAI(
            base_url=f"{self.url}/v1", api_key="provider-key", max_retries=0, default_headers=named(headers)
        )

    def anthropic(self, **headers):
        return anthropic.Anthropic(
            base_url=self.url, api_key="provider-key", max_retries=0, default_headers=named(headers)
        )

    def post(self, path, body=None, **options):
        return httpx.post(self.url + path, json=body, timeout=60, **options)

    def get(self, path, **options):
        return httpx.get(self.url + path, **options)


def named(headers):
    return {f"X-Coatcheck-{name.title()}": value for name, value in headers.items()}


@pytest.fixture
def start_proxy(upstream):
    with ExitStack() as running:

        def start(**settings):
            urls = {"openai_url": f"{upstream.url}/v1", "anthropic_url": upstream.url}
            gate = Gate(Settings(**urls | settings), lasting_tokens=True)
            return Proxy(running.enter_context(in_background(create_app(gate))))

        yield start


@pytest.fixture
def proxy(start_proxy):
    return start_proxy()


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param
