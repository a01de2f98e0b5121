"""The site's pages. A module here that defines `blueprint` is registered by itself."""
