"""The protocol, the figures and the submission files of the DCASE challenge's task 2."""
