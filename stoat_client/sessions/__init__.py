"""What this machine remembers of each agent session, in files that its hooks and `stoat mcp` share."""
