"""A sample team to explore: made-up work on two made-up repositories, done through the real actions."""

from stoat_server.hosting.sample.story import fill_sample_team

__all__ = ["fill_sample_team"]
