"""Judge a recording: the opinions of the model, the spectral lines and the sisters."""
