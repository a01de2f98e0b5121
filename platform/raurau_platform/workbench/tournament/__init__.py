"""`raurau tournament`: a contest over a folder of hand-ins, with no server."""
