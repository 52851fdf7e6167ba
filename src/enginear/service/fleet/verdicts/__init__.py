"""What is made of a recording: the opinions of the model, the lines and the sisters."""
