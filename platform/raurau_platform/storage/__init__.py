"""The database: connections, column types, migrations and backups."""
