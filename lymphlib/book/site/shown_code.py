"""The code that the site shows: a cell, less the words that its outputs already show."""

import ast


def teaching_code(source: str) -> str:
    """Take out the calls of `say` and `show`, whose sentences a reader would meet twice.

    Where such a call lies inside other code, or draws the figure itself, only its words go.
    """
    try:
        tree = ast.parse(source)
    except SyntaxError:  # The cell has a magic command.
        return source
    replacements: dict[ast.stmt, str] = {}
    for statement in tree.body:
        if _only_speaks(statement):
            replacements[statement] = ""
        else:
            calls = [node for node in ast.walk(statement) if isinstance(node, ast.Expr)]
            replacements |= {call: _shortened(call) for call in calls if _shortened(call)}
    lines = source.split("\n")
    for statement in sorted(replacements, key=lambda statement: -statement.lineno):
        indent = lines[statement.lineno - 1][: statement.col_offset]
        if not indent.strip():  # It has its lines to itself.
            kept = [indent + replacements[statement]] if replacements[statement] else []
            lines[statement.lineno - 1 : statement.end_lineno] = kept
    return "\n".join(lines).strip()


def _only_speaks(statement: ast.stmt) -> bool:
    """Whether this is a saying, the showing of a finished figure, or a choice among such."""
    match statement:
        case ast.If(body=body, orelse=otherwise):
            return all(_only_speaks(branch) for branch in body + otherwise)
        case ast.Expr(ast.Call(ast.Name("say")) | ast.Call(ast.Name("show"), [ast.Name()])):
            return True
    return False


def _shortened(statement: ast.Expr) -> str:
    """A call of `say` or `show` without its words. Empty for anything else."""
    match statement.value:
        case ast.Call(ast.Name("say")):
            return "say(...)"
        case ast.Call(ast.Name("show"), [figure]):
            return f"show({ast.unparse(figure)}, ...)"
    return ""
