"""The files of house:master. They import only each other and what any bot may."""
