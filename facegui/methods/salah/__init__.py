"""Salah's 2007 landmarker: saliency on a frontal range image, checked by GOLLUM."""
