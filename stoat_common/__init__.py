"""What the server and the client must agree on. It imports neither."""

__version__ = "0.1.0"
