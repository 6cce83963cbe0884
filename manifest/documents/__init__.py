"""What a release says of itself to people: the dataset card and the report."""
