"""One module a kind of check: two sides in, a result out."""
