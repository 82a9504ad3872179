"""The demo shop: its customers, their orders, and a month of conversations."""
