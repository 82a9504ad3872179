"""Reads whether a message calls for a person, with no language model."""

from shopclerk.agent.understanding.alarms.alarms import Alarms

__all__ = ["Alarms"]
