"""What can ride on a call, in any combination."""
