"""Finds, joins, splits, exports and erases the people who write to the desk."""
