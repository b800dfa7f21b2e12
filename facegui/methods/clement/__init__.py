"""Clement's 2014 landmarker: spin images, a sparse shape model and RANSAC."""
