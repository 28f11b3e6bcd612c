"""Moment gaps, divergences and Fisher information."""
