"""What each family's claims mean."""
