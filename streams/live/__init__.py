"""Following a log as it grows, without holding a thread or a connection."""
