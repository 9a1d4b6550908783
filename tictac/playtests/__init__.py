"""`tictac.balance`: trains players for the variants of a game, and reports how they play."""
