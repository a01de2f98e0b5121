"""A class list as teachers have it: typed, pasted from a spreadsheet, or exported by a platform."""
