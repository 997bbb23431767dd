"""What the shipped libraries call, once the build has changed them."""
