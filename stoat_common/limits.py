"""Limits that both the server and the client enforce."""

MAX_REQUEST_BYTES = 2**20
