"""Changes that follow a merge: a revision, an archiving or a successor that a branch's code called for.

Such a change waits beside the memory, with markers of that code, which clients report on like anchors.
`holding` applies it wherever they find the code. `actions.landing` makes it final once the team view does.
"""
