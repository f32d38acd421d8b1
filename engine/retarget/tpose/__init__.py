"""The steps from a rest pose to the T-pose; `reference` puts them together."""
