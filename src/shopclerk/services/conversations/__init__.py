"""Conversations, their messages and their turns."""
