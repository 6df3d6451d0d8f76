"""Chemnitz's subject classification as retrieval, VideoCLEF 2009."""
