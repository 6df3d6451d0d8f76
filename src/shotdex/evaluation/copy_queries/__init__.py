"""Seeded queries for copy detection, with their ground truth, after TRECVID 2011."""
