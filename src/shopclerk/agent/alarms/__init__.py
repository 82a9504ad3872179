"""Reads whether a message calls for a person, with no language model."""

from shopclerk.agent.alarms.alarms import Alarms

__all__ = ["Alarms"]
