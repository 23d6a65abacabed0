"""Famous, historical and fictional people, where a text speaks of the world."""
