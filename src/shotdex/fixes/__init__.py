"""Tell which videos of an existing library a fix affects, so that only those are done again.

Raising a stage's version redoes it for every video. A fix that concerns few is declared here
instead, as a test that is run once on each older video, when its file is in reach.
"""
