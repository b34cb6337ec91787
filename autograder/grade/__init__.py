"""From what ran to marks and reasons."""
