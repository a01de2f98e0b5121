"""What pages and API routes both do with a request: uploads, downloads, errors and timing."""
