from pathlib import Path

import yaml
from hypothesis import given
from hypothesis import strategies as st

from wfxform.formats.yaml_comments import with_comments
from wfxform.formats.yaml_nodes import compose_yaml, serialize_yaml


def carried(original, edited):
    root, changed = (compose_yaml(Path("w"), text.encode()) for text in (original, edited))
    return with_comments(serialize_yaml(changed), changed, original.encode(), root).decode()


def test_a_comment_stays_with_its_value_when_items_are_added():
    original = """\
# head
jobs:   # all
    # the first
    -   id: a
        note: "# no comment"  # but this
        text: |  # block
            # nor this
        gone: &x 1  # of a
        again: *x
# end
"""
    edited = 'jobs:\n- id: new\n- id: a\n  note: "# no comment"\n  text: |\n    # nor this\n'
    expected = """\
# head
jobs:  # all
- id: new
# the first
- id: a  # of a
  note: "# no comment"  # but this
  # block
  text: |
    # nor this
# end
"""
    assert carried(original, edited) == expected


TEXTS = st.text("ab #:\n'é\u2028", max_size=6)
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3)
)


@given(VALUES, VALUES, st.sampled_from([None, "|", ">", "'"]), st.booleans(), st.randoms())
def test_no_comment_is_lost_and_no_value_changes(value, other, style, flows, chance):
    def dumped(document):
        options = {"default_flow_style": flows, "allow_unicode": True, "width": 8}
        return yaml.dump(document, Dumper=yaml.CSafeDumper, default_style=style, **options)

    def loaded(text):
        try:
            return yaml.load(text, yaml.CBaseLoader)
        except yaml.YAMLError:
            return None

    lines, comments = dumped({"k": value}).split("\n"), []
    for number, line in enumerate(lines):
        comment = f"# <{number}>"
        lines[number] = chance.choice([f"{line} {comment}", f"{comment}\n{line}"])
        if loaded("\n".join(lines)) == {"k": value}:
            comments.append(comment)
        else:
            lines[number] = line
    for edited in ({"k": value}, {"j": other, "k": [value]}, {"k": other}):
        written = carried("\n".join(lines), dumped(edited))
        assert loaded(written) == edited
        assert all(written.count(comment) == 1 for comment in comments)
