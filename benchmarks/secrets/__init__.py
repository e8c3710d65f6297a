"""How many generated credentials are refused, and how many ordinary notes."""
