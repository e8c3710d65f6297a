"""Anchors in a git checkout: hashing them, checking them, and telling the server, which never sees a file.

`baselines` hashes new anchors. `sync` fetches the repository's anchors, has `refresh` check those that may
have changed, and reports the findings. Nothing is imported here: the file hook reads `cache` on every call.
"""
