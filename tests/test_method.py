import zlib

from enginear.method import METHOD


def test_a_change_to_the_numbers_comes_with_a_new_version():
    """Results files trust the version. After a release, raise it here and there with any change."""
    assert (METHOD.version, zlib.crc32(repr(METHOD).encode())) == (3, 3936066056)
