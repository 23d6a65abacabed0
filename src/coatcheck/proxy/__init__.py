"""The gate in front of OpenAI, Anthropic and MCP, and as an HTTP API."""
