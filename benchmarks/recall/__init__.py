"""How well and how quickly recall answers. docs/benchmarks.md has the method and the figures."""
