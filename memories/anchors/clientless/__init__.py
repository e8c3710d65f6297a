"""Trust for callers with no client: they name a commit, or push a listing of its files' git blob ids."""
