"""What the commands for authors do. Nothing here needs a database, a web server or Unix."""
