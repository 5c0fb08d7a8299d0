"""Pi and its fork OMP."""
