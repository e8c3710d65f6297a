"""`stoat import --history`: commits that explain a reason become decisions about the code they changed."""
