"""The connections through which messages arrive and leave."""
