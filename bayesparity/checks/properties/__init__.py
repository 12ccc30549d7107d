"""What `sequential` and `calibration` share: both hold each side by itself to a property."""
