"""Imported here so that Django finds them; use each model from its own module."""

from locator.models import accounts, estimates, evaluations, jobs, library

__all__ = ["accounts", "estimates", "evaluations", "jobs", "library"]
