"""Tokens, scopes and the vault: masking, the output check and restoring."""
