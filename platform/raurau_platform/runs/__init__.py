"""Private, unrated games of a draft, and the path of five bosses."""
