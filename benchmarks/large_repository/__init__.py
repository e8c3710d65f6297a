"""What syncs, commands, hooks and tools cost in a large repository with a real history."""
