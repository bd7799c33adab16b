"""Building the notebooks and the site, and looking after a student's copy."""
