"""Batches of splits over one matrix, and the arithmetic that they share."""
