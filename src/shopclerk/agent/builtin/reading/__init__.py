"""Reads a message against the customer's own orders: its requests, and the items of each."""
