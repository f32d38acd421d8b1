"""What the viewport shows of the live sensor."""
