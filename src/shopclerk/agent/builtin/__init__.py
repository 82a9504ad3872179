"""The responder that needs no model: a few dialogue patterns, slots, and templates."""
