"""Holds what a call returns and changes against what another does. It imports NumPy."""
