"""The database itself: raw statements, its fitness, and changing its schema."""
