"""What we added to Su 2013: a mixture that weighs each gene by its own noise."""
