"""What the right-hand panel and the view are used for: one module for each purpose."""
