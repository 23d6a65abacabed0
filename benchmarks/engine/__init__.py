"""What the gate costs, beside another release in the same run."""
