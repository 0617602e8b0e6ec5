"""What we added to Wright 2003: a ready-made caller that refuses where it can't tell."""
