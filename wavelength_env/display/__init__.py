"""Wavelength in words and pictures."""
