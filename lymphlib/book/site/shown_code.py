"""The code that the site shows. It runs as shown, but lacks the captions and the grading."""

import ast


def teaching_code(source: str, *, executed: bool = True) -> str:
    """A cell with its answers printed plainly, and without the words that its outputs show."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # The cell has a magic command.
        return source
    replacements: dict[ast.stmt, str] = {}
    for statement in tree.body:
        if executed and _only_speaks(statement):
            replacements[statement] = ""
            continue
        for node in ast.walk(statement):
            match node:
                case ast.Expr(ast.Call(ast.Name("show"), [figure])):
                    replacements[node] = f"show({ast.get_source_segment(source, figure)})"
                case ast.Expr(ast.Call(ast.Name("answer"), [value])):
                    replacements[node] = f"print({ast.get_source_segment(source, value)})"
    lines = source.split("\n")
    for statement in sorted(replacements, key=lambda statement: -statement.lineno):
        indent = lines[statement.lineno - 1][: statement.col_offset]
        if not indent.strip():  # It has its lines to itself.
            kept = [indent + replacements[statement]] if replacements[statement] else []
            lines[statement.lineno - 1 : statement.end_lineno] = kept
    return "\n".join(lines).strip()


def _only_speaks(statement: ast.stmt) -> bool:
    """Whether this is a saying, a finished figure, an answer as typed, or a choice among such."""
    match statement:
        case ast.If(body=body, orelse=otherwise):
            return all(_only_speaks(branch) for branch in body + otherwise)
        case ast.Expr(ast.Call(ast.Name("say")) | ast.Call(ast.Name("show"), [ast.Name()])):
            return True
        case ast.Expr(ast.Call(ast.Name("answer"), [ast.Constant()])):
            return True
    return False
