"""What the Shapley values of a linear model are bound to say."""
