"""What every layer uses: errors, names, settings and logging."""
