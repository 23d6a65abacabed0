"""The way in: segments are scanned, the policy is applied, and tokens are placed."""
