"""Groups: a small interface, and one module for each family."""
