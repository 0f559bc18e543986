"""Playing in words: conversations, prompts, and reading a reply."""
