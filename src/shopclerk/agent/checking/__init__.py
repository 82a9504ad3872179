"""Holds a model's reply against what is known, sentence by sentence."""

from shopclerk.agent.checking.check import CLAIMS_A_HAND_OFF, ReplyCheck

__all__ = ["CLAIMS_A_HAND_OFF", "ReplyCheck"]
