//! Parts, places, circles and map units.
