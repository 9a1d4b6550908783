"""The compiled search and self-play, for any game that has a kernel. The C is in `c/`."""
