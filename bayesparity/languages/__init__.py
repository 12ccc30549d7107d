"""Loading, seeding and calling users' code, and converting what it takes and returns."""
