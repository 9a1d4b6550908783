"""What the games of X and O marks on a grid have in common."""
