"""Opens tables as teachers save them, as text or as a workbook, and writes CSV."""
