"""The built-in games. Each folder holds all that is particular to one, and declares a `FAMILY`."""
