"""Robert Kübler's article on a media-mix model with carry-over and saturation."""
