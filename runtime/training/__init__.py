"""Fine-tuning a selector on a release, and calibrating its confidence threshold."""
