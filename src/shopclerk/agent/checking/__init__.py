"""Holds a model's reply against what is known, sentence by sentence."""

from shopclerk.agent.checking.check import ReplyCheck

__all__ = ["ReplyCheck"]
