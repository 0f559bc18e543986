"""Noria in words and pictures."""
