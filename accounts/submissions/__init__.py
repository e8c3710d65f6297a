"""What every form with `{% csrf_token %}` gets: it counts once, keeps its draft, and returns to its page."""
