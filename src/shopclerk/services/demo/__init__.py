"""The demo shop: its customers, their orders, and a month of conversations."""

from shopclerk.services.demo.seeding import ask_for_returns, mark_database

__all__ = ["ask_for_returns", "mark_database"]
