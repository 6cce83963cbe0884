"""Publishing a release to the Hugging Face Hub, and reading one back."""
