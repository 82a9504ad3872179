"""What a customer's message asks for, read with no language model."""
