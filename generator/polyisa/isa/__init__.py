"""CPU features, the targets made of them, and how tools spell both."""
