import ast
from collections import defaultdict
from pathlib import Path

import shopclerk


def test_no_two_public_classes_share_a_name():
    package, files = Path(shopclerk.__file__).parent, defaultdict(list)
    for file in package.rglob("*.py"):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                files[node.name].append(str(file.relative_to(package)))

    assert "Application" in files
    assert {name: where for name, where in files.items() if len(where) > 1} == {}
