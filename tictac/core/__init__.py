"""What every game shares: the interface of its rules, positions, notation and the solver."""
