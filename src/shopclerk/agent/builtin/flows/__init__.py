"""What the built-in responder does for each topic."""
