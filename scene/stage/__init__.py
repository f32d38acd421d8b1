"""The stage, and what the scene does in answer to a performer."""
