"""Estimators of the signal, one module for each method."""
