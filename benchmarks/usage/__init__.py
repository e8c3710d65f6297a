"""What counting costs a recall, and what ratings do to the briefing."""
