"""Live streams, as the failure and crack services both serve them."""
