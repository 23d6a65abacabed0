"""Tells the ordinary words among the tagger's guesses at names."""
