"""From a recipe to the plans of its shards, which a build and a rebuild both follow."""
