"""Registering, comparing and matching faces (Salah 2007, chapter 6)."""
