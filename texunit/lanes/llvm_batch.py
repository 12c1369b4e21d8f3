"""The entry points that run a program over many lanes.

    void batch(const void *uniforms, const struct { void *data; int64_t stride; } *inputs, uint32_t *out, int64_t n)
    void single(const void *uniforms, const uint32_t *inputs, uint32_t *out)

`batch` takes the lanes a round at a time, in two passes: the first works out where a round reads its buffers, the
second reads them and does the rest. Each loop is then short enough for the processor to overlap its iterations, and
the second can prefetch for the lanes ahead.
"""

import os
from collections.abc import Callable

from texunit.lanes.llvm_code import Code, Module, scalar_type
from texunit.lanes.llvm_memory import store_words
from texunit.lanes.llvm_stage import UNIFORMS, UNLIKELY, Stage, UniformStage, function
from texunit.lanes.memory import WORD, Buffer
from texunit.lanes.program import Program, ancestors
from texunit.lanes.values import BOOL, U32, Value

ROUND = int(os.environ.get("R", 256))  # lanes; what the first pass hands on has to stay in the first-level cache
PREFETCH_AHEAD = int(os.environ.get("P", 16))  # lanes
_STREAM_BYTES = 16


def assembly(program: Program, width: int, vector_lengths: list[int]) -> str:
    """`vector_lengths` has, for each input, how many words apart its lanes most likely lie."""
    module = Module()
    uniforms = UniformStage(module, program)
    reads = [each for each in program.block.nodes if _reads_buffer(each)]
    addressing = ancestors((each.args[0] for each in reads), inner=True)
    first = _Pass(module, program, width, uniforms, vector_lengths, None)
    first.compute(lambda each: each in addressing or (each.op == "part" and each.args[0] in addressing))
    second = _Pass(module, program, width, uniforms, vector_lengths, first)
    second.prefetch(reads)
    second.compute(lambda each: each not in first.names)
    second.write_outputs()

    uniforms.do("br label %round")
    uniforms.begin("round")
    uniforms.do(f"%start = phi i64 [0, %{uniforms.entry}], [%stop, %rounded]")
    uniforms.do(f"%stop = add i64 %start, {ROUND}")
    count = uniforms.intrinsic("smin.i64", "i64", ("i64", uniforms.let("sub i64 %n, %start")), ("i64", str(ROUND)))
    uniforms.do(f"br label %{first.entry}")
    first.close("round", count, second.entry)
    second.close(first.label, count, "rounded")
    second.begin("rounded")
    second.do(f"br i1 {second.let('icmp slt i64 %stop, %n')}, label %round, label %done")
    second.begin("done")
    second.do("ret void")
    signature = f"@batch(ptr noalias {UNIFORMS}, ptr noalias %inputs, ptr %out, i64 %n)"
    attributes = f'"min-legal-vector-width"="{32 * width}" "prefer-vector-width"="{32 * width}"'
    functions = [function(signature, uniforms, first, second, attributes=attributes), _single(module, program)]
    return "\n".join([*module.declarations, *functions])


def _reads_buffer(each: Value) -> bool:
    return each.op == "gather" and isinstance(each.detail[0], Buffer) and not each.args[0].uniform


def _single(module: Module, program: Program) -> str:
    code = Code(module, 1)
    streams = code.stack(_STREAM_BYTES * len(program.inputs))
    for index in range(len(program.inputs)):
        code.store("ptr", code.at("%words", index * WORD), streams, index * _STREAM_BYTES)
        code.store("i64", "0", streams, index * _STREAM_BYTES + 8)
    code.do(f"call void @batch(ptr {UNIFORMS}, ptr {streams}, ptr %out, i64 1)")
    code.do("ret void")
    return function(f"@single(ptr {UNIFORMS}, ptr %words, ptr %out)", code)


class _Pass(Stage):
    """A loop over the vectors of one round. Lanes past the end of the batch repeat its last one."""

    def __init__(
        self,
        module: Module,
        program: Program,
        width: int,
        uniforms: UniformStage,
        vector_lengths: list[int],
        before: "_Pass | None",
    ) -> None:
        super().__init__(module, program, width)
        self.uniforms, self.vector_lengths, self.before = uniforms, vector_lengths, before
        self.wanted: Callable[[Value], bool] = lambda each: True
        self.handed_on: dict[Value, str] = {}
        self.lane = module.fresh("%v")  # within the round
        self.position = self.let(f"add i64 %start, {self.lane}")
        self.remaining = self.let(f"sub i64 %n, {self.position}")

    def compute(self, wanted: Callable[[Value], bool]) -> None:
        top_level = set(self.program.block.nodes)
        self.wanted = lambda each: each not in top_level or wanted(each)
        self.run(self.program.block)

    def computes(self, each: Value) -> bool:
        return not each.uniform and self.wanted(each)

    def close(self, previous: str, count: str, following: str) -> None:
        advanced = self.let(f"add i64 {self.lane}, {self.width}")
        self.do(f"br i1 {self.let(f'icmp slt i64 {advanced}, {count}')}, label %{self.entry}, label %{following}")
        self.lines.insert(1, f"{self.lane} = phi i64 [0, %{previous}], [{advanced}, %{self.label}]")

    def earlier(self, value: Value) -> str:
        if value.uniform:
            return self.uniforms.broadcast(value, self.width)
        return self.load(self.vector(value.dtype), self._handed(value))

    def _handed(self, value: Value) -> str:
        """Where the first pass left this vector."""
        first = self.before
        assert first is not None
        size = WORD if value.dtype == BOOL else value.dtype.itemsize
        if value not in first.handed_on:
            array = first.handed_on[value] = first.stack(size * (ROUND + PREFETCH_AHEAD + self.width))
            first.store(
                first.vector(value.dtype), first.names[value], array, first.let(f"mul i64 {first.lane}, {size}")
            )
        return self.at(first.handed_on[value], self.let(f"mul i64 {self.lane}, {size}"))

    def lane_offsets(self, offset: Value, ahead: int = 0) -> list[str]:
        if self.before is None or offset.uniform or offset not in self.before.names:
            return super().lane_offsets(offset)
        array, type = self._handed(offset), scalar_type(offset.dtype)
        return [self.load(type, array, (ahead + lane) * offset.dtype.itemsize) for lane in range(self.width)]

    def prefetch(self, reads: list[Value]) -> None:
        """Near the end of a round the offsets ahead are stale, which costs a useless prefetch and cannot fault."""
        for read in reads if PREFETCH_AHEAD else []:
            offset = read.args[0]
            for pointer in self.pointers(read.detail[0], offset, self.lane_offsets(offset, PREFETCH_AHEAD)):
                self.intrinsic("prefetch.p0", "void", ("ptr", pointer), ("i32", "0"), ("i32", "3"), ("i32", "1"))

    def input_words(self, index: int) -> str:
        data = self.uniforms.load("ptr", "%inputs", index * _STREAM_BYTES)
        stride = self.uniforms.load("i64", "%inputs", index * _STREAM_BYTES + 8)
        start = self.at(data, self.let(f"mul i64 {self.position}, {stride}"))
        # A wide load runs past its last lane's word, so the batch's last vector goes a word at a time.
        usable = self.let(f"select i1 {self.let(f'icmp sgt i64 {self.remaining}, {self.width}')}, i64 {stride}, i64 -1")
        join, sources = self.module.fresh("b"), []
        for step in dict.fromkeys((self.vector_lengths[index], 1, 0)):
            wide, other = self.module.fresh("b"), self.module.fresh("b")
            self.do(
                f"br i1 {self.let(f'icmp ne i64 {usable}, {step * WORD}')}, label %{other}, label %{wide}, {UNLIKELY}"
            )
            self.begin(wide)
            type = f"<{max(1, step * self.width)} x i32>"
            words = self.shuffle(type, self.load(type, start), "poison", [lane * step for lane in range(self.width)])
            sources.append(f"[{words}, %{wide}]")
            self.do(f"br label %{join}")
            self.begin(other)
        sources.append(f"[{self._word_by_word(start, stride)}, %{self.label}]")
        self.do(f"br label %{join}")
        self.begin(join)
        return self.let(f"phi {self.vector(U32)} {', '.join(sources)}")

    def _word_by_word(self, start: str, stride: str) -> str:
        collected, last = self.stack(self.width * WORD), self.let(f"sub i64 {self.remaining}, 1")

        def copy(lane: str) -> None:
            source = self.intrinsic("smin.i64", "i64", ("i64", lane), ("i64", last))
            word = self.load("i32", start, self.let(f"mul i64 {source}, {stride}"))
            self.store("i32", word, collected, self.let(f"mul i64 {lane}, {WORD}"))

        self._repeat(str(self.width), copy)
        return self.load(self.vector(U32), collected)

    def _repeat(self, times: str, body: Callable[[str], None]) -> None:
        """Run `body(index)` at least once."""
        before, again, done = self.label, self.module.fresh("b"), self.module.fresh("b")
        following = self.module.fresh("%v")
        self.do(f"br label %{again}")
        self.begin(again)
        index = self.let(f"phi i64 [0, %{before}], [{following}, %{again}]")
        body(index)
        self.do(f"{following} = add i64 {index}, 1")
        self.do(f"br i1 {self.let(f'icmp slt i64 {following}, {times}')}, label %{again}, label %{done}")
        self.begin(done)

    def write_outputs(self) -> None:
        words = [self.name(output) for output in self.program.outputs]
        if not words:
            return
        lane_bytes = len(words) * WORD
        place = self.at("%out", self.let(f"mul i64 {self.position}, {lane_bytes}"))
        spare, partial = self.stack(self.width * lane_bytes), self.let(f"icmp slt i64 {self.remaining}, {self.width}")
        store_words(self, self.let(f"select i1 {partial}, ptr {spare}, ptr {place}"), words)
        tail, done = self.module.fresh("b"), self.module.fresh("b")
        self.do(f"br i1 {partial}, label %{tail}, label %{done}, {UNLIKELY}")
        self.begin(tail)

        def copy(lane: str) -> None:
            offset, type = self.let(f"mul i64 {lane}, {lane_bytes}"), f"<{len(words)} x i32>"
            self.store(type, self.load(type, spare, offset), place, offset)

        self._repeat(self.remaining, copy)
        self.do(f"br label %{done}")
        self.begin(done)
