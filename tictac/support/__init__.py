"""Plumbing that knows nothing of games: errors, checks of options, processes and progress."""
