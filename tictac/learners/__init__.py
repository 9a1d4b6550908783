"""The training methods, and the other things that a model learns or teaches."""
