# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Gives a library one piece of work, and checks the result. The argument names the library."""

import ctypes
import sys
from ctypes import byref, c_float, c_size_t, c_void_p
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose
from pyopencl import array

RANDOM = np.random.default_rng(0)


def open_queue() -> Any:
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))


def clblast() -> None:
    size, row_major, as_it_is = 256, 101, 111
    queue = open_queue()
    a, b, c = RANDOM.random((3, size, size), np.float32)
    matrices = [array.to_device(queue, each) for each in (a, b, c)]
    on_a, on_b, on_c = ([c_void_p(m.data.int_ptr), c_size_t(0), c_size_t(size)] for m in matrices)

    status = ctypes.CDLL("libclblast.so.1").CLBlastSgemm(
        *(row_major, as_it_is, as_it_is, *[c_size_t(size)] * 3),
        *(c_float(1), *on_a, *on_b, c_float(0.5), *on_c, byref(c_void_p(queue.int_ptr)), None),
    )
    assert status == 0
    assert_allclose(matrices[2].get(), a @ b + c / 2, 1e-5)


def clfft() -> None:
    size, forward = 256, -1
    library, queue, plan = ctypes.CDLL("libclFFT.so.2"), open_queue(), c_size_t()
    signal = RANDOM.standard_normal((size, 2 * size), np.float32).view(np.complex64)
    values = array.to_device(queue, signal)
    context, sizes = c_void_p(queue.context.int_ptr), (c_size_t * 2)(size, size)
    queues, buffers = (byref(c_void_p(each.int_ptr)) for each in (queue, values.data))

    statuses = [
        library.clfftSetup(None),
        library.clfftCreateDefaultPlan(byref(plan), context, 2, sizes),
        library.clfftEnqueueTransform(plan, forward, 1, queues, 0, None, None, buffers, None, None),
    ]
    assert not any(statuses), statuses
    assert_allclose(values.get(), np.fft.fft2(signal), rtol=0, atol=1e-3)
    library.clfftTeardown()


def opencv() -> None:
    import cv2
    from skimage import data

    def blur(picture: Any) -> Any:
        return cv2.GaussianBlur(picture, (7, 7), 1.5)

    assert_allclose(blur(cv2.UMat(data.coffee())).get(), blur(data.coffee()), rtol=0, atol=2)


def pyopencl() -> None:
    values = RANDOM.random(1 << 20, np.float32)
    total = array.sum(array.to_device(open_queue(), values)).get()
    assert_allclose(total, values.sum(dtype=np.float64), 1e-5)


{each.__name__: each for each in (clblast, clfft, opencv, pyopencl)}[sys.argv[1]]()
