"""Computations that are no sweep, one module for each kind of figure."""
