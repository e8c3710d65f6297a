"""`stoat-server up`: the whole server from one command."""
