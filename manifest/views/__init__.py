"""The configs that `load_dataset` offers: each is a view of the trajectories."""
