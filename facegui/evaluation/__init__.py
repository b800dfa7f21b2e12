"""Judging a detector against checked landmarks."""
