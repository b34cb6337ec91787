"""The instructor's side: settings, folders, and building releases from source."""
