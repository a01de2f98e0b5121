"""Where games were lost, as house:master sees it. It knows no database and no terminal."""
