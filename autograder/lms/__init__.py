"""The files that a learning management system (LMS) gives out and takes back."""
