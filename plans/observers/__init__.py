"""Reading code hosts and package registries. Each is one module, listed in `catalog`."""
