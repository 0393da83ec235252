"""`archiver serve`: the web app. Each folder is a Django app with its own pages, tables and translations."""
