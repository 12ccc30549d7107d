"""One folder a kind of check: sides in, a result out."""
