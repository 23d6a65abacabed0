"""How much text one call takes."""

MAX_CHARACTERS = 32 << 20
# Folding can lengthen a text, and a key is repeated before each value under it.
MAX_READ_CHARACTERS = 4 * MAX_CHARACTERS
MAX_DEPTH = 200  # arrays and objects inside one another
MAX_JSON_IN_STRINGS = 10  # each level doubles the backslashes of what is put there
