"""Pretrained models: their download, their export, and running them."""
