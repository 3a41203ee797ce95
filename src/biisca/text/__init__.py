"""Cleaning, marks and tokenising: one implementation for training and scoring."""
