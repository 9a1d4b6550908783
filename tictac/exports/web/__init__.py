"""The page, which `tictac web` serves, and the static site that is made of it."""
