"""What the two papers claim, and what our results say of each claim (chapter 14)."""
