"""The database itself: raw statements, start-up checks and schema changes."""
