"""What the lab shows, prints and hands over."""
