"""The flow front end: Zernike flow in a region that follows the movement."""
