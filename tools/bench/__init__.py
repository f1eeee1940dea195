"""make bench: time us and our peers on the same frames and maps."""
