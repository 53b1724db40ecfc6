"""Arrays and tables in, tables out. Nothing here knows a file, a model or a study."""
