"""Reading a file, without running it, to learn which of its statements can matter."""
