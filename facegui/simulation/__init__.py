"""Heads with known landmarks, and a scanner that spoils them."""
