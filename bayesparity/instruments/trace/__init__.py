"""The values that each statement of a side computes, and experiments on the port: edits and substitutions."""
