"""The kernels of kernels.cu, in Numba. Beside an f32 it takes a literal or an integer for an f64, so each is cast."""

import math

from numba import cuda
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint32 as u32

BLOCK_SIZE = 256

helper = cuda.jit(device=True)


@cuda.jit
def saxpy(alpha, x, y, n):
    i = cuda.grid(1)
    if i < n:
        y[i] = alpha * x[i] + y[i]


@helper
def add_to_total(term, total):
    tree = cuda.shared.array(BLOCK_SIZE, f32)
    thread = cuda.threadIdx.x
    tree[thread] = term
    half = BLOCK_SIZE // 2
    while half > 0:
        cuda.syncthreads()
        if thread < half:
            tree[thread] += tree[thread + half]
        half //= 2
    if thread == 0:
        cuda.atomic.add(total, 0, f64(tree[0]))


@cuda.jit
def sum(x, total, n):
    i = cuda.grid(1)
    add_to_total(x[i] if i < n else f32(0), total)


@cuda.jit
def dot(x, y, total, n):
    i = cuda.grid(1)
    add_to_total(x[i] * y[i] if i < n else f32(0), total)


@cuda.jit
def histogram(values, bins, n):
    i = cuda.grid(1)
    if i < n:
        cuda.atomic.add(bins, i32(values[i]), i32(1))


def chain_map(function):
    value = helper(function)

    @cuda.jit
    def kernel(x, y, n):
        i = cuda.grid(1)
        if i < n:
            y[i] = value(x, y, i)

    return kernel


chainScale = chain_map(lambda x, y, i: x[i] * f32(1.5))
chainShift = chain_map(lambda x, y, i: y[i] + f32(0.25))
chainAbs = chain_map(lambda x, y, i: abs(y[i]))
chainSqrt = chain_map(lambda x, y, i: math.sqrt(y[i]))
chainMultiply = chain_map(lambda x, y, i: y[i] * x[i])


@cuda.jit
def addImage(a, b, out, width, height):
    x, y = cuda.grid(2)
    if x < 4 * width and y < height:
        at = y * 4 * width + x
        out[at] = a[at] + b[at]


@cuda.jit
def stencil(cells, out, n):
    x, y, z = cuda.grid(3)
    if x < n - 2 and y < n - 2 and z < n - 2:
        total = f32(0)
        for dz in range(3):
            for dy in range(3):
                for dx in range(3):
                    total += cells[((z + dz) * n + y + dy) * n + x + dx]
        out[((z + 1) * n + y + 1) * n + x + 1] = total / f32(27)


@cuda.jit
def convolvearray(image, weights, out, width, height, taps):
    x, y = cuda.grid(2)
    if x < width and y < height:
        total = f32(0)
        for v in range(taps):
            for u in range(taps):
                total += weights[v * taps + u] * image[(y + v) * (width + taps - 1) + x + u]
        out[y * width + x] = total


@cuda.jit
def convolveimage(image, weights, out, width, height, filter_width, filter_height):
    x, y = cuda.grid(2)
    if x < width and y < height:
        total = f32(0)
        for v in range(filter_height):
            for u in range(filter_width):
                column = x + u - (filter_width >> 1)
                row = y + v - (filter_height >> 1)
                if 0 <= column < width and 0 <= row < height:
                    total += weights[v * filter_width + u] * image[row * width + column]
        out[y * width + x] = total


@helper
def clamp(value, last):
    """Some pairs of versions of Numba and numba-cuda cannot compile min and max."""
    return 0 if value < 0 else last if value > last else value


@cuda.jit
def blurFilter(planes, weights, out, width, height, taps):
    x, y, plane = cuda.grid(3)
    if x < width and y < height:
        total = f32(0)
        for v in range(taps):
            for u in range(taps):
                row = clamp(y + v - (taps >> 1), height - 1)
                column = clamp(x + u - (taps >> 1), width - 1)
                total += weights[v * taps + u] * f32(planes[(plane * height + row) * width + column])
        out[(plane * height + y) * width + x] = i32(total)


@helper
def colour_of(state):
    if state == 1:
        return 0x808080
    if state == -1:
        return 0x000000
    if state == -2:
        return 0xFF0000
    if state == -3:
        return 0x00FF00
    if state == -4:
        return 0x0000FF
    if state == -5:
        return 0xFFFF00
    return 0xFF8080


@cuda.jit
def renderTrack(states, rgb, width, height):
    x, y = cuda.grid(2)
    if x < width and y < height:
        at = y * width + x
        colour = colour_of(states[at])
        rgb[3 * at] = colour >> 16
        rgb[3 * at + 1] = (colour >> 8) & 255
        rgb[3 * at + 2] = colour & 255


@cuda.jit
def mandelbrot(counts, n, limit):
    x, y = cuda.grid(2)
    if x < n and y < n:
        cr = 2 * x / n - 1.5
        ci = 2 * y / n - 1
        zr = zi = 0.0
        count = 0
        while count < limit and zr * zr + zi * zi <= 4:
            zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci
            count += 1
        counts[y * n + x] = count


@helper
def normal(d):
    k = f32(1) / (f32(1) + f32(0.2316419) * abs(d))
    series = f32(1.781477937) + k * (f32(-1.821255978) + k * f32(1.330274429))
    series = k * (f32(0.31938153) + k * (f32(-0.356563782) + k * series))
    tail = f32(0.3989422804) * math.exp(f32(-0.5) * d * d) * series
    return f32(1) - tail if d > f32(0) else tail


@cuda.jit
def blackscholes(spot, strike, years, call, put, rate, volatility, n):
    i = cuda.grid(1)
    if i < n:
        spread = volatility * math.sqrt(years[i])
        d1 = (math.log(spot[i] / strike[i]) + (rate + f32(0.5) * volatility * volatility) * years[i]) / spread
        n1 = normal(d1)
        n2 = normal(d1 - spread)
        discounted = strike[i] * math.exp(-rate * years[i])
        call[i] = spot[i] * n1 - discounted * n2
        put[i] = discounted * (f32(1) - n2) - spot[i] * (f32(1) - n1)


@cuda.jit
def montecarlo(seeds, estimates, points, n):
    i = cuda.grid(1)
    if i < n:
        state = u32(seeds[i])
        hits = 0
        for _ in range(points):
            state = u32(state * u32(1664525) + u32(1013904223))
            x = f32(u32(state >> u32(8))) / f32(16777216)
            state = u32(state * u32(1664525) + u32(1013904223))
            y = f32(u32(state >> u32(8))) / f32(16777216)
            if x * x + y * y <= f32(1):
                hits += 1
        estimates[i] = f32(4 * hits) / f32(points)


@cuda.jit
def euler(powers, found, n):
    a, e = cuda.grid(2)
    if a < n and e < n:
        solution = -1
        for b in range(a, n):
            for c in range(b, n):
                for d in range(c, n):
                    if powers[a] + powers[b] + powers[c] + powers[d] == powers[e]:
                        solution = (b * n + c) * n + d
        found[e * n + a] = solution


@cuda.jit
def nbody(bodies, velocities, moved, n, dt):
    i = cuda.grid(1)
    if i < n:
        x, y, z = bodies[4 * i], bodies[4 * i + 1], bodies[4 * i + 2]
        ax = ay = az = f32(0)
        for j in range(n):
            dx = bodies[4 * j] - x
            dy = bodies[4 * j + 1] - y
            dz = bodies[4 * j + 2] - z
            inverse = f32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + f32(0.01))
            pull = bodies[4 * j + 3] * inverse * inverse * inverse
            ax += pull * dx
            ay += pull * dy
            az += pull * dz
        velocities[3 * i] += ax * dt
        velocities[3 * i + 1] += ay * dt
        velocities[3 * i + 2] += az * dt
        for axis in range(3):
            moved[3 * i + axis] = bodies[4 * i + axis] + velocities[3 * i + axis] * dt


@cuda.jit
def dft(real, imaginary, out_real, out_imaginary, n):
    k = cuda.grid(1)
    if k < n:
        sum_real = sum_imaginary = f32(0)
        for t in range(n):
            angle = f32(2 * math.pi) * f32(t) * f32(k) / f32(n)
            cos = math.cos(angle)
            sin = math.sin(angle)
            sum_real += real[t] * cos + imaginary[t] * sin
            sum_imaginary += imaginary[t] * cos - real[t] * sin
        out_real[k] = sum_real
        out_imaginary[k] = sum_imaginary


@cuda.jit
def matvec(matrix, x, y, rows, columns):
    i = cuda.grid(1)
    if i < rows:
        total = f32(0)
        for j in range(columns):
            total += matrix[i * columns + j] * x[j]
        y[i] = total


@cuda.jit
def spmv(starts, columns, values, x, y, rows):
    i = cuda.grid(1)
    if i < rows:
        total = f32(0)
        for at in range(starts[i], starts[i + 1]):
            total += values[at] * x[columns[at]]
        y[i] = total


@cuda.jit
def softmax(x, out, rows, columns):
    i = cuda.grid(1)
    if i < rows:
        largest = x[i * columns]
        for j in range(columns):
            if x[i * columns + j] > largest:
                largest = x[i * columns + j]
        total = f32(0)
        for j in range(columns):
            out[i * columns + j] = math.exp(x[i * columns + j] - largest)
            total += out[i * columns + j]
        for j in range(columns):
            out[i * columns + j] /= total


@cuda.jit
def layernorm(x, gain, bias, out, rows, columns):
    i = cuda.grid(1)
    if i < rows:
        total = f32(0)
        for j in range(columns):
            total += x[i * columns + j]
        mean = total / f32(columns)
        squares = f32(0)
        for j in range(columns):
            deviation = x[i * columns + j] - mean
            squares += deviation * deviation
        scale = f32(1) / math.sqrt(squares / f32(columns) + f32(1e-5))
        for j in range(columns):
            out[i * columns + j] = (x[i * columns + j] - mean) * scale * gain[j] + bias[j]


@cuda.jit
def transpose(matrix, out, rows, columns):
    j, i = cuda.grid(2)
    if i < rows and j < columns:
        out[j * rows + i] = matrix[i * columns + j]


def product(total_type, transposes_a=False, transposes_b=False):
    """Numba freezes what a kernel captures, so the choices cost nothing."""

    @cuda.jit
    def kernel(a, b, c, m, n, k):
        j, i = cuda.grid(2)
        if i < m and j < n:
            total = total_type(0)
            for p in range(k):
                left = a[p * m + i] if transposes_a else a[i * k + p]
                right = b[j * k + p] if transposes_b else b[p * n + j]
                total += total_type(left) * total_type(right)
            c[i * n + j] = total

    return kernel


sgemm = hgemm = product(f32)
dgemm = product(f64)
sgemmTransposedA = product(f32, transposes_a=True)
sgemmTransposedB = product(f32, transposes_b=True)
