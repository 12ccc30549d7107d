"""The built-in suite, which is an ordinary one, with its callables and recording."""
