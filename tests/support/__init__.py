"""What tests stand on: real servers on loopback, and small shops."""
