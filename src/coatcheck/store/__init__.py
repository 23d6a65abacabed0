"""The database, its migrations and keys, the audit trail and the catalogue of stores."""
