"""How memories are used: counts of deliveries, ratings, and reports that one is wrong."""
