"""How each shot was filmed: the movement of the camera, and the framing."""
