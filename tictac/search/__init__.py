"""The search in Python, for any game and any network. It imports no TensorFlow."""
