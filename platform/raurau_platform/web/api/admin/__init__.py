"""The routes for admins. Each does what one of their pages does."""
