"""The body model that both solvers fit. Arrays lead with one axis: people or frames."""
