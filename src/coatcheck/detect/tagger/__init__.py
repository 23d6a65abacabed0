"""Names, addresses, places and organisations, by a small trained model."""
