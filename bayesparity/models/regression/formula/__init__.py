"""R formulas: parsed as R parses them, evaluated without running any code, and coded as `model.matrix` does."""
