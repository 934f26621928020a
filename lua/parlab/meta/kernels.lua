---@meta

---What one call did, and where its seconds went.
---@class parlab.Profile
---@field flops number
---@field bytes number read and written
---@field written number
---@field time number
---@field p integer the workers that really ran
---@field busy number[] for each worker
---@field serial number outside parallel regions
---@field overhead number inside them, beyond the busiest worker

---What one call did on an OpenCL device, and where its seconds went.
---@class parlab.DeviceProfile
---@field flops number
---@field bytes number read and written
---@field written number
---@field time number of the whole call, as the host saw it
---@field p integer compute units
---@field queueing number the device's commands waited to start
---@field upload number
---@field kernel number
---@field download number
---@field tuning number
---@field device string its name
---@field variant string
---@field group integer
---@field tile integer
---@field launches integer

---@class parlab.KernelOptions
---@field p? integer default: the usable processors, or fewer for a small input
---@field backend? "pthreads"|"openmp"|"serial"|"opencl" a device array as input implies the last
---@field device? parlab.DeviceChoice for opencl; default: the arrays', or else the best
---@field group? integer for opencl: the work-items in a group; default: by tuning
---@field tune? boolean|integer for opencl: tune again, do not tune, or take this candidate
---@field copy? boolean for opencl: transfer the arrays even where memory is shared
---@field variant? string default: the fastest
---@field pin? boolean bind each worker to a processor while it works; not for opencl
---@field profile? table is filled as a parlab.Profile, or for opencl a parlab.DeviceProfile

---@class parlab.LoopKernelOptions: parlab.KernelOptions
---@field schedule? parlab.LoopScheme default: block; not for opencl
---@field chunk? integer default: a 64th of a worker's share

---@class parlab.ArrayKernelOptions: parlab.LoopKernelOptions
---@field out? parlab.Array to hold the result

---@class parlab.StencilKernelOptions: parlab.ArrayKernelOptions
---@field steps? integer default: 1
---@field boundary? "clamp"|"wrap" default: clamp
---@field partition? string|parlab.Grid a grid scheme, or a ready-made partition

---@class parlab.ReductionOptions: parlab.LoopKernelOptions
---@field combine? "linear"|"tree" default: linear
---@field reproducible? boolean give the same bits for every p

---@class parlab.ScanOptions: parlab.ArrayKernelOptions
---@field exclusive? boolean leave each element out of its own total
---@field operation? "sum"|"product"|"min"|"max" default: sum

---@class parlab.MatmulOptions: parlab.ArrayKernelOptions
---@field alpha? number the result is alpha a b + beta out; default: 1
---@field beta? number default: 0, and then out is not read

---@class parlab.PiOptions: parlab.LoopKernelOptions
---@field seed? integer default: 0

---@class parlab.MandelbrotOptions: parlab.ArrayKernelOptions
---@field steps? integer the most for a cell; default: 256

---@class parlab.HistogramOptions: parlab.ArrayKernelOptions
---@field bins? integer default: 256

---@class parlab.SyntheticOptions: parlab.KernelOptions
---@field steps? integer parallel regions to spread the work over; default: 1
---@field serial? number the fraction of the work that runs between them
---@field imbalance? number the fraction of the rest that the first worker takes for itself
---@field lock? number the fraction of each worker's work that holds a common lock

---Parallel algorithms on arrays, in C.
---A kernel returns nil and a message if its threads cannot be started.
---@class parlab.core.kernels
local kernels = {}

---The sum of all the elements.
---```lua
---print(pl.kernels.sum(pl.array { 1, 2, 3 }, { p = 2 })) --> 6.0
---```
---@param a parlab.Array
---@param options? parlab.ReductionOptions
---@return number sum in f64, or in i64 with wrap-around
function kernels.sum(a, options) end

---The product of two float matrices, or of a matrix and a vector. It can be added to `out`.
---```lua
---local a = pl.array { { 1, 2 }, { 3, 4 } }
---print(pl.kernels.matmul(a, a):get(2, 2)) --> 22.0
---local y = pl.array { 10, 10 }
---pl.kernels.matmul(a:transpose(), a:row(1), { out = y, alpha = -1, beta = 1 })
---print(y) --> f64 vector of 2 {3, 0}
---```
---@param a parlab.Array
---@param b parlab.Array
---@param options? parlab.MatmulOptions
---@return parlab.Array product
function kernels.matmul(a, b, options) end

---Makes each cell the mean of its 3x3 box.
---```lua
---local a = pl.array { { 0, 0, 0 }, { 0, 9, 0 }, { 0, 0, 0 } }
---print(pl.kernels.blur(a, { steps = 2, boundary = "wrap" }))
---```
---@param a parlab.Array
---@param options? parlab.StencilKernelOptions
---@return parlab.Array blurred
function kernels.blur(a, options) end

---Burns `n` microseconds of processor time, with planted faults.
---```lua
---print(pl.kernels.synthetic(1000, { p = 2, serial = 0.25 }))
---```
---@param n integer
---@param options? parlab.SyntheticOptions
---@return number seconds
function kernels.synthetic(n, options) end

---The sum of the products of corresponding elements.
---```lua
---print(pl.kernels.dot(pl.array { 1, 2 }, pl.array { 3, 4 })) --> 11.0
---```
---@param a parlab.Array
---@param b parlab.Array
---@param options? parlab.ReductionOptions
---@return number
function kernels.dot(a, b, options) end

---The least element; NaN if there is one.
---```lua
---print(pl.kernels.min(pl.array { 3, 1, 2 })) --> 1.0
---```
---@param a parlab.Array
---@param options? parlab.ReductionOptions
---@return number
function kernels.min(a, options) end

---The greatest element; NaN if there is one.
---```lua
---print(pl.kernels.max(pl.array { 3, 1, 2 })) --> 3.0
---```
---@param a parlab.Array
---@param options? parlab.ReductionOptions
---@return number
function kernels.max(a, options) end

---Running sums, products, minima or maxima. Sums and products of integers are i64.
---```lua
---print(pl.kernels.scan(pl.array { 1, 2, 3, 4 })[3]) --> 6.0
---print(pl.kernels.scan(pl.array { 1, 3, 2 }, { operation = "max" })[3]) --> 3.0
---```
---@param a parlab.Array
---@param options? parlab.ScanOptions
---@return parlab.Array
function kernels.scan(a, options) end

---The elements that are not 0.
---```lua
---print(#pl.kernels.compact(pl.array { 0, 5, 0, 7 })) --> 2
---```
---@param a parlab.Array
---@param options? parlab.LoopKernelOptions
---@return parlab.Array
function kernels.compact(a, options) end

---Sorts in place, with NaN last.
---```lua
---print(pl.kernels.sort(pl.array { 3, 1, 2 })[1]) --> 1.0
---```
---@param a parlab.Array
---@param options? parlab.LoopKernelOptions
---@return parlab.Array a
function kernels.sort(a, options) end

---Makes each cell the mean of the four beside it.
---```lua
---local plate, residual = pl.kernels.jacobi(pl.random { 8, 8 }, { steps = 50 })
---print(plate, residual)
---```
---@param a parlab.Array
---@param options? parlab.StencilKernelOptions
---@return parlab.Array
---@return number residual the most that one more step would change a cell
function kernels.jacobi(a, options) end

---Conway's Life; a cell that is not 0 is alive.
---```lua
---local blinker = pl.zeros({ 5, 5 }, "u8")
---blinker[12], blinker[13], blinker[14] = 1, 1, 1
---print(pl.kernels.life(blinker):get(2, 3)) --> 1
---```
---@param a parlab.Array
---@param options? parlab.StencilKernelOptions
---@return parlab.Array
function kernels.life(a, options) end

---All shortest paths; math.huge is no edge.
---```lua
---local none = math.huge
---local d = pl.array { { 0, 1, none }, { none, 0, 2 }, { none, none, 0 } }
---print(pl.kernels.floyd_warshall(d):get(1, 3)) --> 3.0
---```
---@param d parlab.Array
---@param options? parlab.ArrayKernelOptions
---@return parlab.Array? distances nil if there is a negative cycle
---@return string? message
function kernels.floyd_warshall(d, options) end

---An estimate of π from n random points, the same for every p.
---```lua
---print(pl.kernels.pi(1e6, { seed = 1 }))
---```
---@param n integer
---@param options? parlab.PiOptions
---@return number
function kernels.pi(n, options) end

---The ways to place n queens on an n x n board so that none attacks another.
---```lua
---print(pl.kernels.queens(8)) --> 92
---```
---@param n integer
---@param options? parlab.LoopKernelOptions
---@return integer
function kernels.queens(n, options) end

---An n x n matrix of escape times for the Mandelbrot set's upper half.
---```lua
---print(pl.kernels.mandelbrot(64, { steps = 99, schedule = "dynamic" }))
---```
---@param n integer
---@param options? parlab.MandelbrotOptions
---@return parlab.Array
function kernels.mandelbrot(n, options) end

---The STREAM triad a + 3 b, whose speed is that of memory.
---```lua
---print(pl.kernels.triad(pl.array { 1, 2 }, pl.array { 10, 20 })[2]) --> 62.0
---```
---@param a parlab.Array
---@param b parlab.Array
---@param options? parlab.ArrayKernelOptions
---@return parlab.Array
function kernels.triad(a, b, options) end

---How many elements fall in each bin. They are floats in [0, 1), or integers from 0 to bins - 1.
---```lua
---local a = pl.array { 0.1, 0.2, 0.9 }
---print(pl.kernels.histogram(a, { bins = 2 })[1]) --> 2
---```
---@param a parlab.Array
---@param options? parlab.HistogramOptions
---@return parlab.Array counts
function kernels.histogram(a, options) end
