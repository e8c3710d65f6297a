"""`stoat run-plan`: a scheduler, and for each node a job with a worktree, a claim and a worker."""
