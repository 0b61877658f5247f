"""Steps: named, pure text transformations that map offsets back to their input."""
