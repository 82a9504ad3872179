"""What is remembered about a customer between conversations."""
