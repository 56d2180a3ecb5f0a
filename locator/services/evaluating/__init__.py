"""Evaluations that run as background jobs, and their results."""
