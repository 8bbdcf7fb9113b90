# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Compares a library's results on the GPU with those on the CPU. The argument names it."""

import ctypes
import json
import os
import sys
from collections.abc import Callable
from ctypes import byref, c_double, c_float, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, array, clmath, scan

RANDOM = np.random.default_rng(0)


def open_queue() -> Any:
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))


def succeed(status: int) -> None:
    assert status == 0, f"the library returned {status}"


def clblast() -> None:
    library, queue = ctypes.CDLL("libclblast.so.1"), open_queue()
    row_major, as_it_is, transposed = 101, 111, 112

    def call(name: str, *arguments: Any) -> None:
        succeed(library[f"CLBlast{name}"](*arguments, byref(c_void_p(queue.int_ptr)), None))

    def operand(values: Any, *stride: int) -> list[Any]:
        return [c_void_p(values.data.int_ptr), *map(c_size_t, (0, *stride))]

    m, n, k = 70, 45, 33
    for letter, real, error in ("S", c_float, 1e-5), ("D", c_double, 1e-13):
        a, b, c, x, y, dot = (
            array.to_device(queue, RANDOM.random(shape).astype(real))
            for shape in [(m, k), (n, k), (m, n), k, m, 1]
        )
        one, half = real(1), real(0.5)

        expected = a.get() @ b.get().T + c.get() / 2
        shape = [row_major, as_it_is, transposed, *map(c_size_t, (m, n, k))]
        call(f"{letter}gemm", *shape, one, *operand(a, k), *operand(b, k), half, *operand(c, n))
        assert_allclose(c.get(), expected, error)

        expected = a.get() @ x.get() + y.get() / 2
        shape = [row_major, as_it_is, c_size_t(m), c_size_t(k)]
        call(f"{letter}gemv", *shape, one, *operand(a, k), *operand(x, 1), half, *operand(y, 1))
        assert_allclose(y.get(), expected, error)

        call(f"{letter}dot", c_size_t(m), *operand(dot), *operand(y, 1), *operand(y, 1))
        assert_allclose(dot.get(), y.get() @ y.get(), error)


def clfft() -> None:
    library, queue = ctypes.CDLL("libclFFT.so.2"), open_queue()
    single, double, forward = 1, 2, -1

    succeed(library.clfftSetup(None))
    for shape, precision, kind, error in [
        ((1024,), single, np.complex64, 1e-4),
        ((360,), double, np.complex128, 1e-12),
        ((48, 64), single, np.complex64, 1e-3),
    ]:
        signal = (RANDOM.random(shape) + 1j * RANDOM.random(shape)).astype(kind)
        values, plan = array.to_device(queue, signal), c_size_t()
        sizes = (c_size_t * len(shape))(*reversed(shape))
        context = c_void_p(queue.context.int_ptr)
        queues, buffers = (byref(c_void_p(each.int_ptr)) for each in (queue, values.data))

        succeed(library.clfftCreateDefaultPlan(byref(plan), context, len(shape), sizes))
        succeed(library.clfftSetPlanPrecision(plan, precision))
        succeed(
            library.clfftEnqueueTransform(
                plan, forward, 1, queues, 0, None, None, buffers, None, None
            )
        )
        assert_allclose(values.get(), np.fft.fftn(signal), rtol=0, atol=error)
    succeed(library.clfftTeardown())


def opencv() -> None:
    import cv2
    from skimage import data

    def dispatches() -> int:
        return int(json.loads(Path(os.environ["AMDGPU_SIM_STATS"]).read_text())["dispatches"])

    colour = cv2.resize(data.coffee(), (192, 128), interpolation=cv2.INTER_AREA)
    grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    real, turn = grey.astype(np.float32), cv2.getRotationMatrix2D((96, 64), 20, 1)
    operations: list[tuple[str, Any, float, Callable[[Any], Any]]] = [
        ("absdiff", colour, 0, lambda p: cv2.absdiff(p, cv2.flip(p, 1))),
        ("bilateralFilter", grey, 1, lambda p: cv2.bilateralFilter(p, 5, 30, 3)),
        ("blur", colour, 1, lambda p: cv2.blur(p, (5, 5))),
        # At the picture's border, this kernel reads local memory that it has not written.
        (
            "Canny",
            grey,
            0,
            lambda p: cv2.getRectSubPix(cv2.Canny(p, 60, 150), (180, 120), (95.5, 63.5)),
        ),
        ("cornerHarris", grey, 1e-6, lambda p: cv2.cornerHarris(p, 3, 3, 0.04)),
        ("cvtColor", colour, 1, lambda p: cv2.cvtColor(p, cv2.COLOR_RGB2HSV)),
        ("dft", real, 1, lambda p: cv2.dft(p, flags=cv2.DFT_COMPLEX_OUTPUT)),
        ("equalizeHist", grey, 1, cv2.equalizeHist),
        ("erode", colour, 0, lambda p: cv2.erode(p, np.ones((3, 3), np.uint8))),
        ("GaussianBlur", colour, 2, lambda p: cv2.GaussianBlur(p, (7, 7), 1.5)),
        ("integral", grey, 0, cv2.integral),
        ("medianBlur", grey, 0, lambda p: cv2.medianBlur(p, 5)),
        ("pyrDown", colour, 1, cv2.pyrDown),
        ("resize", colour, 1, lambda p: cv2.resize(p, (250, 170))),
        ("Sobel", grey, 0, lambda p: cv2.Sobel(p, cv2.CV_16S, 1, 0)),
        ("warpAffine", grey, 1, lambda p: cv2.warpAffine(p, turn, (192, 128))),
    ]

    for name, picture, error, operation in operations:
        before = dispatches()
        result = operation(cv2.UMat(picture)).get()
        assert dispatches() > before, f"{name} ran on the CPU"
        assert_allclose(result, operation(picture), rtol=0, atol=error, err_msg=name)


def openmm() -> None:
    """Charged particles, bonded in pairs, in a periodic box."""
    import openmm as mm

    side, spacing = 7, 0.35
    places = np.mgrid[:side, :side, :side].reshape(3, -1).T * spacing
    places += RANDOM.random(places.shape) * 0.05

    system, pairs, bonds = mm.System(), mm.NonbondedForce(), mm.HarmonicBondForce()
    system.setDefaultPeriodicBoxVectors(*np.eye(3) * side * spacing)
    pairs.setNonbondedMethod(pairs.PME)
    for number in range(len(places)):
        system.addParticle(16)
        pairs.addParticle(0.4 - 0.8 * (number % 2), 0.3, 0.5)
        if number % 2 and number % side:
            bonds.addBond(number - 1, number, spacing, 1000)
    system.addForce(pairs)
    system.addForce(bonds)

    def forces_after_steps(platform: str) -> Any:
        integrator = mm.VerletIntegrator(0.001)
        context = mm.Context(system, integrator, mm.Platform.getPlatformByName(platform))
        context.setPositions(places)
        integrator.step(2)
        forces = context.getState(getForces=True).getForces(asNumpy=True)
        return forces.value_in_unit(forces.unit)

    expected = forces_after_steps("Reference")
    assert_allclose(forces_after_steps("OpenCL"), expected, atol=1e-3 * abs(expected).max())


def pyopencl() -> None:
    queue = open_queue()
    reals, whole = RANDOM.random(20000), RANDOM.integers(0, 9999, 20000, np.int32)
    x, n = array.to_device(queue, reals), array.to_device(queue, whole)

    assert_allclose(
        (clmath.sqrt(x) * 3 + clmath.exp(x)).get(), reals**0.5 * 3 + np.exp(reals), 1e-14
    )
    assert_allclose(array.dot(x, x).get(), reals @ reals, 1e-13)
    assert (array.sum(n).get(), array.max(n).get()) == (whole.sum(), whole.max())
    assert_array_equal(array.take(x, n).get(), reals[whole])

    kept, count, _ = algorithm.copy_if(n, "ary[i] % 3 == 0")
    assert_array_equal(kept.get()[: count.get()], whole[whole % 3 == 0])

    sort = algorithm.RadixSort(queue.context, "int *keys", "keys[i]", ["keys"])
    assert_array_equal(sort(n, key_bits=14)[0][0].get(), np.sort(whole))

    scan.InclusiveScanKernel(queue.context, np.int32, "a + b", "0")(n)
    assert_array_equal(n.get(), whole.cumsum())


{each.__name__: each for each in (clblast, clfft, opencv, openmm, pyopencl)}[sys.argv[1]]()
