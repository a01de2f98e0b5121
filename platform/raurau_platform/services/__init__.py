"""What spans several subjects: first start, status, moderation, results and backups."""
