"""Finding memories by their words and their meaning. docs/recall.md explains the method.

Readers call `ranking.search`, with `places` to say where to look. Writers call `indexing.reindex`.
"""
