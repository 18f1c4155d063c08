"""Ways into other tools: best of N, a reward function and an MCP server."""
