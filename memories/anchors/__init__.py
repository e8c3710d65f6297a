"""Trust: whether the code that a memory was anchored to still stands, in a checkout or on the default branch.

The server never sees a file. Clients fetch a repository's baselines and report a finding for each anchor.
`trust` works out trust from those for each request; `checks` caches it and announces drift in the team view.
"""
