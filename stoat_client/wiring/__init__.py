"""`stoat setup`: adds Stoat to each agent's configuration files of a repository or a user, and removes it."""
