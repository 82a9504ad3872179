"""Reads what shops have: order sheets, the shop file, and the platforms' webhooks."""
