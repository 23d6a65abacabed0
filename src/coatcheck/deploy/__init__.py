"""Blue-green releases behind Caddy, with proof of what is running."""
