"""UQMSG's copy detection by multiple feature hashing, TRECVID 2011."""
