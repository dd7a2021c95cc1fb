"""Finds fields outside tables, after Jiménez et al., "On the synthesis of metadata tags for HTML files".

Only `learn` needs scikit-learn. A model is plain data, which `finding` applies.
"""
