"""SPIR-V that Clang never writes, in assembly, through both ends of the translator's versions."""

import shutil
import subprocess

import numpy as np
import pytest

import pinion

MODULE = """OpCapability Addresses
    OpCapability Kernel
    OpCapability Int8
    OpCapability Int64
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    {decorations}
    %void = OpTypeVoid
    %bool = OpTypeBool
    %char = OpTypeInt 8 0
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %pointer = OpTypePointer CrossWorkgroup %int
    %signature = OpTypeFunction %void %pointer
    {numbers}
    {declarations}
    %k = OpFunction %void None %signature
    %x0 = OpFunctionParameter %pointer
    %entry = OpLabel
    {elements}
    {body}
    OpReturn
    OpFunctionEnd"""


@pytest.fixture(params=["the newest", "llvm-spirv-15"])
def run(request, monkeypatch):
    """Runs a body, in which %cN is the number N and %xN points to x[N], on x = 10 to 17."""
    if not shutil.which("spirv-as"):
        pytest.skip("spirv-as, of SPIRV-Tools, is not installed")
    if request.param != "the newest":
        monkeypatch.setenv("PINION_SPIRV_TRANSLATOR", shutil.which(request.param))

    def run(body, declarations="", decorations=""):
        text = MODULE.format(
            numbers="\n".join(f"%c{i} = OpConstant %int {i}" for i in range(8)),
            elements="\n".join(f"%x{i} = OpPtrAccessChain %pointer %x0 %c{i}" for i in range(1, 8)),
            body=body,
            declarations=declarations,
            decorations=decorations,
        )
        command = ["spirv-as", "--target-env", "spv1.4", "-o", "-", "-"]
        with pinion.open("emulator") as device:
            x = device.array(range(10, 18), np.int32)
            device.build(subprocess.check_output(command, input=text.encode())).k(x, grid=1)
            return x.numpy().tolist()

    return run


def test_pointers_are_compared_and_subtracted(run):
    body = """%same = OpPtrEqual %bool %x1 %x1
        %other = OpPtrNotEqual %bool %x1 %x1
        %a = OpSelect %int %same %c1 %c0
        %b = OpSelect %int %other %c1 %c0
        %forward = OpPtrDiff %int %x7 %x2
        %wide = OpPtrDiff %long %x1 %x4
        %back = OpSConvert %int %wide
        OpStore %x0 %a
        OpStore %x1 %b
        OpStore %x2 %forward
        OpStore %x3 %back"""
    assert run(body)[:4] == [1, 0, 5, -3]


def test_memory_is_copied_with_operands_for_each_side(run):
    body = """OpCopyMemory %x0 %x7
        OpCopyMemory %x1 %x6 Aligned 4
        OpCopyMemory %x2 %x5 Aligned|Volatile 4 Aligned 2
        OpCopyMemorySized %x3 %x7 %c4 Aligned 4 Volatile"""
    assert run(body) == [17, 16, 15, 17, 14, 15, 16, 17]


def test_a_logical_copy_goes_through_nested_types(run):
    declarations = "".join(
        f"""%pair{side} = OpTypeStruct %int %int
        %pairs{side} = OpTypeArray %pair{side} %c2
        %all{side} = OpTypeStruct %int %pairs{side}
        %pointer{side} = OpTypePointer CrossWorkgroup %all{side}
        """
        for side in "AB"
    )
    body = """%from = OpBitcast %pointerA %x3
        %to = OpBitcast %pointerB %x0
        %value = OpLoad %allA %from
        %copy = OpCopyLogical %allB %value
        OpStore %to %copy"""
    assert run(body, declarations) == [13, 14, 15, 16, 17, 15, 16, 17]


def test_decorations_by_strings_change_nothing(run):
    decorations = """OpDecorateString %x0 UserSemantic "a remark"
        OpMemberDecorateString %record 0 UserSemantic "another" """
    assert run("OpStore %x1 %c3", "%record = OpTypeStruct %int", decorations)[:2] == [10, 3]


def test_a_format_needs_no_decoration_to_be_constant(run, capfd):
    text = b"<%d>\0"
    declarations = "".join(f"%t{i} = OpConstant %char {code}\n" for i, code in enumerate(text))
    declarations += """%text = OpTypeArray %char %c5
        %to_text = OpTypePointer UniformConstant %text
        %to_char = OpTypePointer UniformConstant %char
        %letters = OpConstantComposite %text %t0 %t1 %t2 %t3 %t4
        %format = OpVariable %to_text UniformConstant %letters"""
    body = "%start = OpBitcast %to_char %format\n%result = OpExtInst %int %std printf %start %c7"
    run(body, declarations)
    assert capfd.readouterr().out == "<7>"
