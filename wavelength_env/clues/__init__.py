"""The rules for clues, and what they need to know of languages."""
