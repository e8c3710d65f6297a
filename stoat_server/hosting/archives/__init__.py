"""Backups and team exports: one zip format, which needs no Postgres tools and no superuser."""
