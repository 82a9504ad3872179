"""The shop's documents, and the questions that they leave unanswered."""
