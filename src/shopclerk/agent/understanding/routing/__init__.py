"""Reads what a message asks for, with no language model."""

from shopclerk.agent.understanding.routing.router import Router

__all__ = ["Router"]
