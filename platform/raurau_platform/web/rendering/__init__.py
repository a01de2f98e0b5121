"""What pages are drawn with: forms, filters, charts, highlighted code and the manual."""
