"""Shipping a model: a folder for each format."""
