"""The REST routes. Each one identifies the caller and asks a service."""
