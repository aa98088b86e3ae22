"""The names of functions and events, and what they tell a model."""
