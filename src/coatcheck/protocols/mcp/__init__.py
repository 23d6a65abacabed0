"""MCP messages, masked toward the client and restored toward the server."""
