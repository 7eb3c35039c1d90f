"""What the tool may see and do: the rules that all gates share."""
