"""The agents' API: REST, MCP and the event socket, all made from the operation registry."""
