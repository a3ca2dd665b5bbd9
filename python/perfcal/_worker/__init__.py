"""Runs in a worker's process, and never in the user's."""
