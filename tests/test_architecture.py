import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "asreval"
# A part may import itself and the layers below it.
LAYERS = [
    {"__main__"},
    {"cli", "api", "udfs"},
    *(
        {part}
        for part in ("run", "views", "gate", "tables", "engines", "inputs", "metrics", "align", "text", "support")
    ),
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
MODULES = [path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"]


def imports(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    upward = []
    for module in MODULES:
        own = module.parts[0].removesuffix(".py")
        parts = {name.split(".")[1] for name in imports(module) if name.startswith("asreval.")} - {own, "__version__"}
        upward += [f"{module} imports {part}" for part in parts if DEPTH[part] <= DEPTH[own]]
    assert upward == []


@pytest.mark.parametrize(
    ("package", "may_not_import"),
    [("engines", "asreval.metrics"), ("engines", "asreval.text"), ("views", "asreval.engines")],
)
def test_engines_know_no_metric_and_views_no_engine(package, may_not_import):
    names = [name for module in MODULES if module.parts[0] == package for name in imports(module)]
    assert [name for name in names if name.startswith(may_not_import)] == []


def test_only_the_spark_engine_and_the_udfs_import_pyspark():
    users = {module.as_posix() for module in MODULES if any(name.startswith("pyspark") for name in imports(module))}
    assert {user for user in users if not user.startswith("engines/spark")} == {"udfs.py"}
