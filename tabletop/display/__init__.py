"""Games as people follow them: in words, in pictures and replayed."""
