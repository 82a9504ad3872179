"""Learning lasting facts from what customers write."""
