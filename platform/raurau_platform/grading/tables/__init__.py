"""Opens a table as teachers save it: as text in some encoding, or as a workbook."""
