"""Holds a model's reply against what is known, sentence by sentence."""

from shopclerk.agent.reply_check.check import ReplyCheck

__all__ = ["ReplyCheck"]
