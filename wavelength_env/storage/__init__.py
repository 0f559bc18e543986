"""Wavelength's stored states."""
