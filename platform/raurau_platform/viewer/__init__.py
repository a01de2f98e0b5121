"""Games as the browser draws them. It needs neither Flask nor a database."""
