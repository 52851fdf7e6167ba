"""The diagnosis service and its phone app. It leaves all analysis of sound to the library."""
