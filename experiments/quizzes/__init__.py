"""`tabletop quiz`: each row of a Wavelength deck, put once to language players."""
