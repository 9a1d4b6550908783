"""The best-first search, for any game and any network. It imports no TensorFlow."""
