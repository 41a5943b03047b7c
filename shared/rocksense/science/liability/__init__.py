"""Bursting liability: the standard's levels, the models that grade four indices, and indices from test curves."""
