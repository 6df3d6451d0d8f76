"""CMU's search by a panel of experts, TRECVID 2003."""
