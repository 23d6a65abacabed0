"""What the desk learns from sent replies: outcomes, figures and articles."""
