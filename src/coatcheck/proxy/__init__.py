"""The gate in front of OpenAI, Anthropic and MCP, and as an HTTP API."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
