"""UQMSG's semantic indexing by Laplacian joint group lasso, TRECVID 2011."""
