"""Geometry on arrays. Functions leave their arguments unchanged."""
