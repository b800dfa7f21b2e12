"""The widgets around the 3D view."""
