"""Which bots of a class are alike: in their code, their data files and their choices."""
