"""How each peer is set up and given its rows."""
