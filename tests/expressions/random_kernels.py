"""Random well-typed kernels. Every operation on every type is dealt from a deck, once."""

import random
from dataclasses import dataclass, field

from exact_arithmetic import COMPARISONS, FLOATS, INTEGERS, PARTS, REALS, TYPES, bits, limits

FUNCTIONS = ("exp", "log", "tanh")
_ANY = {"+": 2, "-": 2, "*": 2, "neg": 1}
_REAL = _ANY | {"/": 2, "min": 2, "max": 2, "abs": 1, "clamp": 3, "select": 3}
_FLOAT = _REAL | {"fma": 3} | dict.fromkeys(("sqrt", "floor", "ceil", "round", *FUNCTIONS), 1)
_INTEGER = _REAL | dict.fromkeys(("%", "&", "|", "^", "<<", ">>", "add_sat", "sub_sat"), 2)
_INTEGER |= {"~": 1, "popcount": 1}
# The generator turns these shapes into single instructions, and must not mistake near ones.
_IDIOMS = ("narrow", "average", "high_product")
_SUMMED_IDIOMS = ("widened", "distance", "squared_distance", "count", "bits")
_OUTPUTS_PER_KERNEL = 12


def operations(type_):
    return _FLOAT if type_ in FLOATS else _INTEGER if type_ in INTEGERS else _ANY | {"conj": 1}


@dataclass(frozen=True)
class Node:
    op: str
    """An operator or function, or `name`, `literal` or `convert`."""
    type: str
    """`condition` for a comparison."""
    operands: tuple = ()
    value: object = None

    def __str__(self):
        if self.op in ("name", "literal"):
            return str(self.value)
        if self.op in ("neg", "~"):
            return f"({'-' if self.op == 'neg' else '~'}{self.operands[0]})"
        if not self.op[0].isalpha():
            return f"({self.operands[0]} {self.op} {self.operands[1]})"
        name = self.type if self.op == "convert" else self.op
        return f"{name}({', '.join(map(str, self.operands))})"


@dataclass
class Kernel:
    inputs: dict = field(default_factory=dict)
    scalars: dict = field(default_factory=dict)
    lines: dict = field(default_factory=dict)
    """Each is an output."""
    reductions: dict = field(default_factory=dict)

    def spec(self):
        keys = {
            "inputs": self.inputs,
            "scalars": self.scalars,
            "outputs": {name: node.type for name, node in self.lines.items()},
            "reduce": self.reductions,
            "expr": "\n".join(f"{name} = {node}" for name, node in self.lines.items()),
        }
        return {key: value for key, value in keys.items() if value}


def _convert(type_, node):
    return node if node.type == type_ else Node("convert", type_, (node,))


def _with_literal(op, node, *values):
    return Node(op, node.type, (node, *(Node("literal", node.type, (), v) for v in values)))


class _Builder:
    def __init__(self, generator):
        self.random = generator
        self.kernel = Kernel()

    def add(self, node, reduction=None):
        name = f"r{len(self.kernel.lines)}"
        self.kernel.lines[name] = node
        if reduction:
            self.kernel.reductions[name] = reduction

    def argument(self, type_, letters="ab"):
        letter = self.random.choice(letters)
        name = f"{letter}_{type_}"
        (self.kernel.scalars if letter == "s" else self.kernel.inputs)[name] = type_
        return Node("name", type_, (), name)

    def literal(self, type_):
        if type_ in INTEGERS:
            low, high = limits(type_)
            counts = [0, 1, 2, 3, 7, bits(type_) - 1, bits(type_), 100]
            values = [*counts, low, high, max(low, -1), self.random.randint(low, high)]
        else:
            values = [0.0, -0.0, 1, -1, 2, 0.5, 0.1, 3, 255, -1.75, 1000.0]
        return Node("literal", type_, (), self.random.choice(values))

    def operand(self, type_, depth, letters):
        earlier = [name for name, node in self.kernel.lines.items() if node.type == type_]
        draw = self.random.random()
        if depth and draw < 0.25:
            return self.apply(self.random.choice(list(operations(type_))), type_, depth - 1)
        if earlier and draw < 0.35:
            return Node("name", type_, (), self.random.choice(earlier))
        return self.argument(type_, letters)

    def operands(self, type_, count, depth):
        found = [self.operand(type_, depth, "a")]
        for _ in range(count - 1):
            is_literal = self.random.random() < 0.2
            found.append(self.literal(type_) if is_literal else self.operand(type_, depth, "bbbs"))
        return tuple(self.random.sample(found, count) if self.random.random() < 0.2 else found)

    def condition(self, type_, depth):
        if depth and self.random.random() < 0.5:
            op = self.random.choice("&|~")
            types = [type_] if op == "~" else [type_, self.random.choice(REALS)]
            return Node(op, "condition", tuple(self.condition(t, depth - 1) for t in types))
        op = self.random.choice(list(COMPARISONS))
        return Node(op, "condition", self.operands(type_, 2, 0))

    def apply(self, op, type_, depth=2):
        if op in _IDIOMS:
            return self.idiom(op, type_)
        if op in COMPARISONS:
            condition = Node(op, "condition", self.operands(type_, 2, 0))
            return Node("select", type_, (condition, *self.operands(type_, 2, 0)))
        if op == "select":
            condition = self.condition(self.random.choice([type_, self.random.choice(REALS)]), 2)
            return Node(op, type_, (condition, *self.operands(type_, 2, depth)))
        if op in REALS:
            return _convert(op, self.operand(type_, 0, "ab"))
        return Node(op, type_, self.operands(type_, operations(type_)[op], depth))

    def product(self, wide, narrow):
        other = self.random.choice("iu") + narrow[1:] if narrow in INTEGERS else narrow
        factors = (self.argument(narrow, "a"), self.argument(other, "abb"))
        return Node("*", wide, tuple(_convert(wide, factor) for factor in factors))

    def idiom(self, name, type_):
        wide = f"{self.random.choice(['i', 'u', type_[0]])}{min(2 * bits(type_), 64)}"
        slip = self.random.choice([0, 0, 0, 1])
        if name == "narrow":
            low, high = limits(type_)
            bounds = max(low, limits(wide)[0]), min(high, limits(wide)[1]) - slip
            return _convert(type_, _with_literal("clamp", self.argument(wide), *bounds))
        if name == "high_product":
            product = self.product(wide, type_)
            return _convert(type_, _with_literal(">>", product, bits(type_) - slip))
        total = Node("+", wide, tuple(_convert(wide, self.argument(type_, x)) for x in "ab"))
        return _convert(type_, _with_literal(">>", _with_literal("+", total, 1 - slip), 1))

    def summed_idiom(self, name, type_):
        """The sum's type may be too narrow or unsigned, so that the terms wrap."""
        wider = [t for t in INTEGERS if bits(t) > bits(type_)] or [type_]
        wide = self.random.choice([*wider, "i32", "i32"])
        a, b = (self.argument(type_, letter) for letter in "ab")
        if name == "count":
            condition = Node(self.random.choice(list(COMPARISONS)), "condition", (a, b))
            values = self.random.choice([(1, 0), (1, 0), (0, 1), (100, 3)])
            choices = (
                Node("convert", wide, (Node("literal", wide, (), value),)) for value in values
            )
            return Node("select", wide, (condition, *choices))
        if name == "bits":
            return _convert(wide, Node("popcount", type_, (Node("^", type_, (a, b)),)))
        difference = Node("-", wide, (_convert(wide, a), _convert(wide, b)))
        return {
            "widened": _convert(wide, a),
            "distance": Node("abs", wide, (difference,)),
            "squared_distance": Node("*", wide, (difference, difference)),
        }[name]


def _deck(type_):
    if type_ in PARTS:
        return list(operations(type_))
    idioms = _IDIOMS if type_ in INTEGERS else ()
    return [*operations(type_), *COMPARISONS, *(t for t in REALS if t != type_), *idioms]


def _reductions(generator, type_):
    builder = _Builder(generator)
    for reduction in ["sum"] if type_ in PARTS else ["sum", "min", "max"]:
        builder.add(builder.operand(type_, 1, "ab"), reduction)
    yield builder.kernel
    builder = _Builder(generator)
    wide = {8: "i32", 16: "i32"}.get(bits(type_), "i64") if type_ in INTEGERS else type_
    builder.add(builder.product("f32" if type_ in ("f16", "bf16") else wide, type_), "sum")
    yield builder.kernel


def _integer_sums(generator, type_):
    idioms = generator.sample(_SUMMED_IDIOMS, 5) if bits(type_) <= 16 else ["bits"]
    for start in range(0, len(idioms), 2):
        builder = _Builder(generator)
        for idiom in idioms[start : start + 2]:
            builder.add(builder.summed_idiom(idiom, type_), "sum")
        yield builder.kernel


def random_kernels(seed):
    """Maps names to kernels."""
    generator = random.Random(seed)
    kernels = []
    for type_ in TYPES:
        deck = _deck(type_)
        generator.shuffle(deck)
        count = -(-len(deck) // _OUTPUTS_PER_KERNEL)
        for hand in range(count):
            builder = _Builder(generator)
            for op in deck[hand::count]:
                builder.add(builder.apply(op, type_))
            kernels.append(builder.kernel)
        kernels += _reductions(generator, type_)
        kernels += _integer_sums(generator, type_) if type_ in INTEGERS else []
    return {f"k{index}": kernel for index, kernel in enumerate(kernels)}
