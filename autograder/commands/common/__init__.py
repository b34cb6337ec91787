"""What several commands do or say alike."""
