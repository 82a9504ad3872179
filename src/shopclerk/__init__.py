"""Shopclerk, a self-hosted support agent for online shops."""
