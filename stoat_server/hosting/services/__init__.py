"""The embedded Postgres and Redis. Nothing in this package needs Django."""
