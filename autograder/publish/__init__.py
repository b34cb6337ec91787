"""What people read: feedback pages and grade files."""
