"""From a question to SQL, with no language model."""
