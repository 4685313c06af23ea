from hypothesis import given
from hypothesis import strategies as st

from addon_core.json_tree import (
    MAX_DEPTH,
    exceeds_max_depth,
    format_path,
    get_value_at,
    iter_leaves,
    iter_strings,
    transform_tree,
)

JSON_VALUES = st.recursive(
    st.none() | st.integers(-9, 9) | st.text(max_size=3),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(st.text(max_size=3), children),
    max_leaves=8,
)


@given(JSON_VALUES)
def test_path_of_each_leaf_resolves_to_that_leaf(value):
    leaves = list(iter_leaves(value))
    assert leaves
    assert all(get_value_at(value, path) is leaf for path, leaf in leaves)


def test_iter_strings_includes_keys():
    assert sorted(iter_strings({"a": ["b", 1, {"c": "d"}]})) == ["a", "b", "c", "d"]


def test_transform_tree_descends_into_transformed_node_and_does_not_mutate_input():
    def rename_key(node):
        if isinstance(node, dict) and "service" in node:
            return {"action": node["service"]}
        return node

    value = [{"service": {"service": 1}}]
    assert transform_tree(value, rename_key) == [{"action": {"action": 1}}]
    assert value == [{"service": {"service": 1}}]


def test_depth_limit_is_exceeded_at_max_depth():
    value = 1
    for _ in range(MAX_DEPTH - 1):
        value = [value]
    assert not exceeds_max_depth(value)
    assert exceeds_max_depth({"key": value})


def test_path_is_formatted_with_dots_and_brackets():
    assert format_path(("actions", 0, "target")) == "actions[0].target"
