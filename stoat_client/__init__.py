"""The `stoat` command, and the few rules that client and server must share."""
