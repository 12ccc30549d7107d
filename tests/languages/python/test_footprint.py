"""What a statement that is cut would have changed. The oracle is the statement itself, run to its end."""

import ast

import pytest

from bayesparity.core.side import Target
from bayesparity.languages.python.footprint import Footprint
from bayesparity.languages.python.program import Program
from bayesparity.languages.python.userfiles import UserFiles

HEAD = "import numpy as np\nimport collections, dataclasses, functools, heapq, operator\n"

CHANGES = {
    "method": "T = []\nT.append(1)",
    "subscript": "T = {}\nT['a'] = 1",
    "nested subscript": "T = {'a': [0]}\nT['a'][0] = 1",
    "alias": "T = [0]\nu = T\nu[0] = 1",
    "alias made first": "u = [0]\nT = {'u': u}\nu[0] = 1",
    "alias in a container": "T = [0]\nbox = {'t': T}\nbox['t'].append(1)",
    "alias in a tuple": "T = [0]\na, b = T, 1\na.append(b)",
    "alias stored later": "T = [0]\nbox = []\nbox.append(T)\nbox[0].append(1)",
    "alias returned": "T = [0]\ndef get(): return T\nget().append(1)",
    "alias by get": "T = {'a': [0]}\nT.get('a').append(1)",
    "alias by condition": "T = [0]\nu = T if T else []\nu.append(1)",
    "shallow copy": "T = [[0]]\nu = T.copy()\nu[0].append(1)",
    "concatenation": "T = [[0]]\nu = T + []\nu[0].append(1)",
    "bound method": "T = []\npush = T.append\npush(1)",
    "unbound method": "T = []\nlist.append(T, 1)",
    "view": "T = np.zeros(4)\nv = T[1:]\nv += 1",
    "reshape": "T = np.zeros(4)\nv = T.reshape(2, 2).T\nv[0] = 1",
    "asarray": "T = np.zeros(4)\nv = np.asarray(T)\nv.fill(2)",
    "array without a copy": "T = np.zeros(4)\nv = np.array(T, copy=False)\nv[0] = 2",
    "object array": "T = [0]\nv = np.empty(1, dtype=object)\nv[0] = T\nv[0].append(1)",
    "out": "T = np.zeros(2)\nr = np.add(T, 1, out=T)",
    "positional out": "T = np.zeros(2)\nnp.add(np.ones(2), 1, T)",
    "ufunc at": "T = np.zeros(2)\nnp.add.at(T, [0], 1)",
    "fill_diagonal": "T = np.zeros((2, 2))\nnp.fill_diagonal(T, 1)",
    "shuffle": "T = np.arange(9)\nrng = np.random.default_rng(1)\nrng.shuffle(T)",
    "sort": "T = np.array([2, 1])\nT.sort()",
    "rows": "T = np.zeros((2, 2))\nfor row in T:\n    row += 1",
    "zip": "T = [[0]]\nfor i, (row, k) in enumerate(zip(T, [1])):\n    row.append(k)",
    "values": "T = {'a': []}\nfor row in T.values():\n    row.append(1)",
    "comprehension": "T = []\n_ = [T.append(i) for i in range(2)]",
    "generator": "T = []\ng = (T.append(i) for i in range(2))\nlist(g)",
    "generator function": "T = []\ndef g():\n    T.append(1)\n    yield\nit = g()\nfor _ in it: pass",
    "augmented": "T = 1\nT += 1",
    "delete": "T = {'a': 1}\ndel T['a']",
    "walrus": "T = 0\nif (T := 2): pass",
    "global": "T = 0\ndef g():\n    global T\n    T = 1\ng()",
    "fills a table": "T = {}\ndef fill(n):\n    for i in range(n): T[i] = i\nn = 3\nx = fill(n)",
    "parameter": "T = []\ndef fill(a, b): b.append(a)\nx = fill(1, b=T)",
    "star arguments": "T = []\ndef fill(*a, **k): k['b'].append(a)\nx = fill(1, **{'b': T})",
    "default": "T = []\ndef fill(b=T): b.append(1)\nx = fill()",
    "two calls deep": "T = []\ndef a(v): b(v)\ndef b(w): w.append(1)\nx = a(T)",
    "helper defined later": "def a(): return b()\ndef b(): return K\nK = 3\nT = a()",
    "callback": "T = []\nx = list(map(lambda v: T.append(v), [1]))",
    "method as callback": "T = []\nx = list(map(T.append, [1]))",
    "partial": "T = []\ndef g(a, b): a.append(b)\nh = functools.partial(g, T)\nx = h(1)",
    "cached": "T = []\n@functools.cache\ndef g(b): T.append(b)\nx = g(1)",
    "dispatch table": "T = []\nfs = {'a': lambda: T.append(1)}\nx = fs['a']()",
    "decorator": "T = {}\ndef reg(g):\n    T[g.__name__] = 1\n    return g\n@reg\ndef one(): pass",
    "wrapped": "T = []\ndef on(g):\n    def w(*a): return g(*a)\n    return w\n@on\ndef h(v): v.append(1)\nx = h(T)",
    "closure": "def make():\n    n = 0\n    def up():\n        nonlocal n\n        n += 1\n    return up, lambda: n\n"
    "up, get = make()\nx = up()\nT = get()",
    "instance": "class C:\n    def set(self): self.v = 1\nc = C()\nT = vars(c)\nx = c.set()",
    "held": "T = []\nclass C:\n    def __init__(s, t): s.t = t\n    def go(s): s.t.append(1)\nx = C(T).go()",
    "inherited": "T = []\nclass B:\n    def go(s): T.append(1)\nclass C(B):\n    def go(s): super().go()\nx = C().go()",
    "super constructor": "T = []\nclass B:\n    def __init__(s, t): t.append(1)\nclass C(B):\n"
    "    def __init__(s, t): super().__init__(t)\nx = C(T)",
    "class attribute": "class C: v = 0\nC.v = 1\nT = C.v",
    "class method": "class C:\n    v = []\n    @classmethod\n    def go(cls): cls.v.append(1)\nT = C.v\nx = C.go()",
    "property": "T = []\nclass C:\n    @property\n    def p(s): T.append(1)\nc = C()\nx = c.p",
    "operator": "T = []\nclass C:\n    def __add__(s, o): T.append(o)\nc = C()\nx = c + 1",
    "operator's operand": "T = []\nclass C:\n    def __add__(s, o): o.append(1)\nc = C()\nx = c + T",
    "callable object": "T = []\nclass C:\n    def __call__(s, t): t.append(1)\nc = C()\nx = c(T)",
    "dataclass": "T = []\n@dataclasses.dataclass\nclass C:\n    a: int\n    t: list\nc = C(1, T)\nc.t.append(1)",
    "subclass hook": "T = []\nclass B:\n    def __init_subclass__(c): T.append(1)\nclass C(B): x = int()",
    "setattr": "class C: pass\nc = C()\nsetattr(c, 'v', 1)\nT = vars(c)",
    "operator module": "T = [0]\noperator.setitem(T, 0, 1)",
    "unlisted library": "T = []\nheapq.heappush(T, 1)",
    "iterator": "it = iter([1, 2])\nx = next(it)\nT = list(it)",
    "defaultdict": "T = collections.defaultdict(int)\nx = T['a']",
    "while": "T = []\nk = 0\nwhile k < 2:\n    k += 1\n    T.append(k)",
    "try": "try:\n    T = int('a')\nexcept ValueError:\n    T = 2",
    "branch not taken": "T = int('1')\nif False:\n    T = 2",
    "loop not entered": "T = int('1')\nfor T in []: pass",
    "match": "T = []\nmatch {'a': T}:\n    case {'a': u}: u.append(1)",
    "exec": "T = 0\nk = int('2')\nexec('T = k')",
    "globals": "T = 0\nglobals()['T'] = 1",
    "star import": "from math import *\nT = floor(pi)",
    "rebound after a change": "T = [0]\ndef g(v):\n    v.append(1)\n    v = []\nx = g(T)",
    "rebound in a branch": "T = [0]\ndef g(v):\n    if not v: v = []\n    v.append(1)\nx = g(T)",
    "slice of a list": "T = [[0]]\nu = T[:1]\nu[0].append(1)",
    "setdefault": "T = {}\nx = T.setdefault('a', 1)",
    "in a defaultdict": "T = []\nd = collections.defaultdict(list)\nd['a'] = T\nd['a'].append(1)",
    "rebound between uses": "k = int('1')\na = k\nk = int('2')\nT = a, k",
}


@pytest.mark.parametrize("source", CHANGES.values(), ids=CHANGES)
def test_whatever_a_statement_changes_is_guarded_had_it_never_run(source, tmp_path):
    program = Program(str(tmp_path / "port.py"), ast.parse(HEAD + source).body)
    files, namespace, changes = UserFiles(Target("python", tmp_path), "Python", tmp_path), {"__name__": "port"}, 0
    for statement in program.statements:
        before = repr(namespace.get("T"))
        guarded = Footprint(statement, program, namespace, files).variables(None)
        exec(compile(ast.Module([statement], []), program.filename, "exec"), namespace)
        if repr(namespace.get("T")) != before:
            changes += 1
            assert "T" in guarded, ast.unparse(statement)
    assert changes
