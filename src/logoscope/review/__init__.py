"""A person's decisions on the hits of a search, and what follows from them."""
