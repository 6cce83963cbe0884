"""Model clients, claim checking, labelling, evaluation and training."""
