"""Waseda's search by a bank of concepts, TRECVID 2016."""
