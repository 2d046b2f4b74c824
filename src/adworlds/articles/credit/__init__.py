"""Who gets the credit under each kind of Shapley value."""
