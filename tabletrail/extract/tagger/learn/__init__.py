"""Learns a tagger: finds the examples, settles where they stand, and trains a classifier for each field."""
