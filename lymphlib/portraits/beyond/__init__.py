"""What we added to Hopp 2013: a search for subtypes, known groups, saved maps, an explorer."""
