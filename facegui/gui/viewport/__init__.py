"""The 3D view: the mesh, the camera, markers and mouse gestures."""
