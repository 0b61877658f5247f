"""The run-time side of every kind of model, and the model folder."""
