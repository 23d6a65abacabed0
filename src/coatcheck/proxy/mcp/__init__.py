"""The gate around an MCP server."""
