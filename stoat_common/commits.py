"""What both sides know of the memories that `stoat import --history` makes."""

COMMIT_TAG = "from-commit"
