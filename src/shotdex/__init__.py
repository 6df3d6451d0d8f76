"""Turn a folder of videos into a library you can search."""
