"""`stoat setup`: adds Stoat to each agent's configuration files in a repository, and removes it."""
