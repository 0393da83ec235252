"""What all pages share: the frame, the styles and the forms."""
