"""The loads on bodies: from the wall, from a control volume, and how well they are known."""
