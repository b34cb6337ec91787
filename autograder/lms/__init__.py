"""What each learning management system (LMS) writes in its grade file, and how to read it."""
