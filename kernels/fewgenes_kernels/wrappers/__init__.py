"""Searches for a subset of genes that classifies the training rows well."""
