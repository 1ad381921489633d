"""Times whole ccaudit processes beside their references."""
