import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from texunit.golden.naming import owner_of, stem_of

IDS = st.text("aZ0_.-+~[]/\\:*?<>| \0\né日", max_size=300)


# Users have committed files under these names. The hashes are from sha256sum.
@pytest.mark.parametrize(
    ("test", "check", "stem"),
    [
        ("test_edges", None, "test_edges"),
        ("test_edges", "2", "test_edges+2"),
        ("test_edges[wrap-0.5]", "albedo", "test_edges-wrap-0.5+albedo"),
        ("test_edges[a/b]", None, "test_edges-a-b~a343f2c0aa31"),
        ("TestBlur::test_kinds[2D]", "Base colour", "TestBlur-test_kinds-2D~73362fd4836c+Base-colour~db2a8e1376fe"),
    ],
)
def test_names_never_change(test, check, stem):
    assert stem_of(test, check) == stem


def test_lookalike_ids_get_their_own_files_even_where_case_is_ignored():
    parameters = ["a", "A", "a/b", "a_b", "a-b", "ab", "a+b", "a b", "", "é", "è", "x" * 300, "x" * 301]
    tests = ["test_a", "test_A", "test::a", *(f"test_a[{each}]" for each in parameters)]
    stems = [stem_of(test, check).casefold() for test in tests for check in (None, *parameters)]
    assert len(set(stems)) == len(stems)


@given(IDS, st.none() | IDS)
def test_any_id_makes_a_short_portable_name_that_tells_its_test(parameter, check):
    test = f"test_a[{parameter}]"
    name = stem_of(test, check) + ".png"
    assert re.fullmatch(r"test[A-Za-z0-9_.+~-]{1,150}", name)
    assert owner_of(Path(name)) == stem_of(test)
