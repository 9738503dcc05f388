"""What notebook cells call, and copies for students."""
