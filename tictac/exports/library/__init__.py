"""A bot as a C library, for an app or for WebAssembly."""
