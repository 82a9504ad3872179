"""Bringing a conversation to staff, their work on it, and its way back to the agent."""
