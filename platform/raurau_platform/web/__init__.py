"""The site: its pages, API, templates and static files."""
