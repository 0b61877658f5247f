"""The run-time side of every learner but the n-gram one. They load their libraries only when they score."""
