"""Other tools' landmark files: one module per format, and `files` to choose among them."""
