"""The `stoat` command: the command line, the MCP relay and the agent hooks."""
