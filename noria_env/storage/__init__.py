"""Noria's files: components, and stored states."""
