"""Holds a model's reply against its sources: first by code, and then by the small model."""

from shopclerk.agent.reply_check.check import Objection, check_reply

__all__ = ["Objection", "check_reply"]
