"""How much text one call takes."""

MAX_CHARACTERS = 32 << 20
