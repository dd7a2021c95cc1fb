"""Finds records in data that is not laid out for a reader: JSON, XML, feeds, CSV files and workbooks."""
