"""Making a thing once for all who ask: texts in memory, and files on the disk."""
