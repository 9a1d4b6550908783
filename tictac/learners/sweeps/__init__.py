"""Training a method over a grid of settings, with several seeds of each."""
