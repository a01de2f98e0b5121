"""What pages and API routes share: the request's context, forms, limits and security."""
