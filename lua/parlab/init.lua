-- parlab: how a program scales, why it stops, and what it will do on more processors.
-- Nearly all that is written in Lua is loaded on first use.
require "parlab.base.supported"
local core = require "parlab.core"

---How a program scales, why it stops, and what it will do on more processors.
local pl = {
  version = core.version,
  array = core.arrays.array,
  zeros = core.arrays.zeros,
  range = core.arrays.range,
  random = core.arrays.random,
  clock = core.machine.clock,
  laws = core.laws,
  kernels = core.kernels,
}

---@param array any
---@param path string
---@return true? saved
---@return string? message
local function save_array(array, path)
  return require("parlab.kernel.formats").save(array, path)
end
core.arrays.methods.save = save_array

---An array from a NumPy .npy file or a PGM image.
---```lua
---assert(pl.array({ 1, 2, 3 }):save("vector.npy"))
---print(pl.load_array("vector.npy"))
---```
---@param path string
---@return parlab.Array? array
---@return string? message
function pl.load_array(path)
  return require("parlab.kernel.formats").load(path)
end

---Your own loop at the speed of C. The body is compiled for this processor, once, and then runs
---like any kernel. i, and j if the body uses it, count from 0 over the first array.
---```lua
---local axpy = assert(pl.kernel {
---  args = "double y[n], const double x[n], double a",
---  body = "y[i] += a * x[i];",
---})
---print(axpy(pl.array { 1, 2 }, pl.array { 10, 20 }, 3)[2]) --> 62.0
---```
---@param options parlab.CompiledOptions
---@return parlab.CompiledKernel? kernel nil if it does not compile, or there is no compiler
---@return string? message
function pl.kernel(options)
  return require("parlab.kernel.compiled").new("pl.kernel", options)
end

---A program described by formulas for its serial work, parallel work and overhead.
---```lua
---local sum = pl.scenario {
---  parallel = function(n) return n end,
---  overhead = function(n, p) return 2 * math.log(p, 2) end,
---}
---print(sum:time(1024, 4)) --> 260.0
---```
---@param options parlab.ScenarioOptions
---@return parlab.Scenario
function pl.scenario(options)
  return require("parlab.study.scenario")(options)
end

---A plot of a law, with a curve for each value of its parameters.
---```lua
---print(pl.laws.plot("amdahl", { serial = { 0.01, 0.05, 0.2 } }))
---print(pl.laws.plot("roofline", { peak = 166.4e9, bandwidth = 25.6e9 }))
---```
---@param law "amdahl"|"gustafson"|"sun_ni"|"usl"|"roofline"
---@param options parlab.LawPlotOptions
---@return parlab.Plot
function pl.laws.plot(law, options) ---@diagnostic disable-line: inject-field
  return require("parlab.study.formula_plots").law(law, options)
end

---A plot of any curves, from lists, arrays or functions. It prints as text, and `save` writes SVG,
---PDF or PNG.
---```lua
---local measured = { name = "n = 1000", x = { 1, 2, 4 }, y = { 1, 1.9, 3.4 } }
---local ideal = { name = "ideal", y = function(p) return p end, style = "dashed" }
---print(pl.plot { series = { measured, ideal }, x_label = "processors", y_label = "speedup" })
---```
---@param options parlab.PlotOptions
---@return parlab.Plot
function pl.plot(options)
  return require("parlab.view.plot").new("pl.plot", options)
end

---A study from timed runs of a kernel, a command, a Lua function or a script on MPI ranks.
---```lua
---print(pl.measure { kernel = "sum", n = 1e6, p = { 1, 2 }, runs = 5 })
---print(pl.measure { command = { "echo", "-j{p}" }, p = { 1, 2 }, runs = 2 })
---```
---@param options parlab.MeasureOptions
---@return parlab.Study? study nil if no run succeeded
---@return string? message
function pl.measure(options)
  return require("parlab.measure").study(options)
end

---Several workloads in one sweep, run by run in turn, so that a drifting or shared machine treats
---them alike. Each entry has a workload's options of `pl.measure`, on top of the shared ones.
---```lua
---local old, new = { command = { "true" } }, { command = { "sleep", "0.01" } }
---local studies = assert(pl.interleave({ old, new }, { p = 1, runs = 5 }))
---print(pl.compare(studies[1], studies[2]))
---```
---@param workloads parlab.MeasureOptions[]
---@param options? parlab.MeasureOptions shared ones, among them all that set the number of runs
---@return parlab.Study[]? studies nil if some workload has no run that succeeded
---@return string? message
function pl.interleave(workloads, options)
  return require("parlab.measure").interleaved(workloads, options)
end

---One study from several of the same workload. Runs at the same point are pooled.
---```lua
---local small = pl.study { p = { 1, 2 }, time = { 100, 55 } }
---local large = pl.study { p = { 2, 4, 8 }, time = { 57, 32.5, 21.3 } }
---print(pl.merge(small, large):rows()[2].time) --> 56.0
---```
---@param ... parlab.Study|parlab.Study[] the studies, or one list of them
---@return parlab.Study
function pl.merge(...)
  return require("parlab.study.merge").studies(...)
end

---A study from timings that are typed in.
---```lua
---print(pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } })
---```
---@param options parlab.StudyOptions
---@return parlab.Study
function pl.study(options)
  return require("parlab.study.typed")(options)
end

---A study from a file of timings, whose format is recognised by its content, or from a list of
---files that hold one run each.
---```lua
---assert(pl.study({ p = { 1, 2, 4 }, time = { 6, 4, 3 } }):save("times.csv"))
---print(pl.load("times.csv"))
---```
---@param path string|string[]
---@param options? parlab.LoadOptions
---@return parlab.Study? study
---@return string? message
function pl.load(path, options)
  return require("parlab.study.formats.load").file(path, options)
end

---What an unmodified program would take on p free processors, and the lines that lose the most. It
---runs once, with p workers, on the processors at hand.
---```lua
---print(pl.trace { command = "seq 1000000 | sort --parallel={p}", shell = true, p = 8 })
---```
---@param options parlab.TraceOptions
---@return parlab.Trace? trace nil if the program fails, or cannot be traced
---@return string? message
function pl.trace(options)
  local tracer = require "parlab.trace"
  local trace, message = tracer.command(tracer.check(options))
  return trace, message
end

---A trace that `trace:save` wrote.
---```lua
---assert(assert(pl.trace { command = { "seq", "100000" }, p = 8 }):save("trace.json"))
---print(pl.load_trace("trace.json"))
---```
---@param path string
---@return parlab.Trace? trace
---@return string? message
function pl.load_trace(path)
  local data, message = require("parlab.trace.format").read(path)
  return data and require("parlab.trace.result").new(data), message
end

---Runs a build of make or ninja once, unchanged, and gives the graph of its steps.
---```lua
---assert(io.open("Makefile", "w")):write("app: a b ; @touch app\na b: ; @sleep 0.1\n"):close()
---print(pl.build { command = { "make", "-j2" } })
---```
---@param options parlab.BuildOptions
---@return parlab.Graph? graph nil if the build fails, or cannot be recorded
---@return string? message
function pl.build(options)
  local graph, message = require("parlab.builds").record(options)
  return graph, message
end

---Whether the times of a new study differ from those of an old one by more than noise.
---```lua
---local old = pl.study { p = { 1, 2 }, time = { { 60, 61, 59 }, { 32, 33 } } }
---local new = pl.study { p = { 1, 2 }, time = { { 60, 61, 59 }, { 45, 46 } } }
---print(pl.compare(old, new).verdict) --> slower
---```
---@param old parlab.Study
---@param new parlab.Study
---@param options? parlab.CompareOptions
---@return parlab.Comparison
function pl.compare(old, new, options)
  return require("parlab.study.compare").studies(old, new, options)
end

---Several studies in one table and one set of plots.
---```lua
---local old = pl.study { name = "old", p = { 1, 2, 4 }, time = { 6, 4, 3 } }
---local new = pl.study { name = "new", p = { 1, 2, 4 }, time = { 6, 3, 2 } }
---print(pl.overlay { old, new })
---```
---@param studies parlab.Study[]
---@return parlab.Overlay
function pl.overlay(studies)
  return require("parlab.study.overlay")(studies)
end

---This machine's processors, caches and memory; with `probe`, also its measured rates. With a
---profile's own fields, another machine.
---```lua
---print(pl.machine())
---print(pl.machine { processors = 64, peak = 5e12, bandwidth = 400e9 })
---```
---@param options? parlab.MachineOptions
---@return parlab.Machine? machine nil if it cannot be probed
---@return string? message
function pl.machine(options)
  return require("parlab.machine").new(options)
end

---A machine from a profile that was saved or written by hand, or from a saved study.
---```lua
---assert(pl.machine():save("machine.json"))
---print(pl.load_machine("machine.json"))
---```
---@param path string
---@return parlab.Machine? machine
---@return string? message
function pl.load_machine(path)
  return require("parlab.machine").from_data(require("parlab.machine.format").read(path))
end

---Prints the signature, the meaning and an example of a function, or describes a module or an
---object. Without a subject it lists the library. Other words are searched for, in the library and
---in the manual.
---```lua
---pl.help(pl.laws.amdahl)
---pl.help "study:predict"
---pl.help "false sharing"
---```
---@param ... any a function, a module or an object; its name; a part of the manual; or words
function pl.help(...)
  print(require("parlab.help").text(...))
end

---Runs a MapReduce job on threads or on Spark: `map` emits keys with values, and `reduce` gets each
---key with all its values. The output is the same for every p, and a failed task is tried again.
---```lua
---local counts = pl.mapreduce {
---  input = { "to be or", "not to be" },
---  map = function(line, emit)
---    for word in line:gmatch("%a+") do emit(word, 1) end
---  end,
---  reduce = function(_, ones) return #ones end,
---}
---print(counts.be) --> 2
---```
---@param options parlab.MapReduceOptions
---@return any output by key, or the folder `output`; nil if a file cannot be read, or a task fails
---@return parlab.JobDetails|string details or the message
function pl.mapreduce(options)
  return require("parlab.mapreduce")(options)
end

---MapReduce as programs that read and write lines, and the files that such a job leaves.
pl.streaming = {}

---Writes a job as one file, whose stages `sh FILE map` and `sh FILE reduce` suit Hadoop Streaming.
---```lua
---assert(pl.streaming.write("job.sh", {
---  map = function(line, emit) emit(#line, 1) end,
---  reduce = function(_, ones) return #ones end,
---}))
---```
---@param path string
---@param options parlab.StreamingOptions
---@return true? written
---@return string? message
function pl.streaming.write(path, options)
  return require("parlab.mapreduce.streaming").write(path, options)
end

---For a `for` loop over the keys and values that a job has left in files, a line at a time.
---```lua
---assert(io.open("counts.tsv", "w"):write("be\t2\n")):close()
---for word, count in assert(pl.streaming.read("counts.tsv")) do
---  print(word .. " " .. count + 1) --> be 3
---end
---```
---@param path string a job's `output` folder, or one file
---@return (fun(): parlab.Key?, any)? iterator nil if it cannot be read, or the job did not finish
---@return string? message
function pl.streaming.read(path)
  return require("parlab.mapreduce.streaming").read(path)
end

---Task graphs.
---@module "parlab.dag"
pl.dag = require "parlab.dag"

---OpenCL devices.
---@module "parlab.opencl"
pl.opencl = require "parlab.opencl"

---Your own Lua functions on native threads.
---@module "parlab.parallel"
pl.parallel = require "parlab.parallel"

---Models of the network between MPI ranks.
---@module "parlab.network"
pl.network = require "parlab.network"

---Launches two MPI ranks, and fits a link to a ping-pong between them.
---```lua
---print(pl.network.calibrate { timeout = 60 })
---```
---@param options? parlab.LaunchOptions
---@return parlab.Link? link
---@return string? message
function pl.network.calibrate(options)
  return require("parlab.mpi.launch").calibrate("pl.network.calibrate", options)
end

---Studies of MPI jobs on a batch cluster.
---@module "parlab.measure.batch"
pl.batch = require "parlab.measure.batch"

---Ways to split loops and grids among workers, and tests of what may run in parallel.
pl.partition = {}

---A loop's iterations, dealt to p workers.
---```lua
---print(pl.partition.loop { last = 14, p = 4, scheme = "block" })
---```
---@param options parlab.LoopOptions
---@return parlab.Loop
function pl.partition.loop(options)
  return require("parlab.partition.loop").new("pl.partition.loop", options)
end

---The scheme and chunk with the least makespan for these costs.
---```lua
---local loop = pl.partition.best_loop { p = 2, costs = { 9, 9, 1, 1 } }
---print(loop.scheme) --> cyclic
---```
---@param options parlab.LoopOptions without scheme and chunk
---@return parlab.Loop
function pl.partition.best_loop(options)
  return require("parlab.partition.loop").best("pl.partition.best_loop", options)
end

---A grid's cells, dealt to p workers.
---```lua
---print(pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" })
---```
---@param options parlab.GridOptions
---@return parlab.Grid
function pl.partition.grid(options)
  return require("parlab.partition.grid").new("pl.partition.grid", options)
end

---The scheme under which a stencil moves the fewest bytes.
---```lua
---local grid = pl.partition.best_grid { rows = 64, cols = 64, p = 16 }
---print(grid.scheme) --> tiles
---```
---@param options parlab.BestGridOptions
---@return parlab.Grid
function pl.partition.best_grid(options)
  return require("parlab.partition.grid").best("pl.partition.best_grid", options)
end

---Whether two pieces of code may run at once, by Bernstein's conditions.
---```lua
---local both = pl.partition.bernstein({ writes = { "a" } }, { reads = { "a" } })
---print(both) --> dependent: flow on a
---```
---@param first parlab.Footprint
---@param second parlab.Footprint
---@return parlab.Independence
function pl.partition.bernstein(first, second)
  return require("parlab.partition.bernstein")(first, second)
end

---Which loops of a nest may run in parallel, and which order suits the storage.
---```lua
---print(pl.partition.nest {
---  loops = { "i", "j" },
---  body = "a[i][j] = a[i - 1][j] + b[j]",
---})
---```
---@param options parlab.NestOptions
---@return parlab.Nest
function pl.partition.nest(options)
  return require("parlab.partition.nest")(options)
end

-- A module prints as its page of help.
local PRINTS_HELP = {
  __tostring = function(module)
    local found, page = pcall(require("parlab.help").text, module)
    return found and page or ("table: %p"):format(module)
  end,
}
for _, member in pairs(pl) do
  if type(member) == "table" and not getmetatable(member) then
    setmetatable(member, PRINTS_HELP)
  end
end
setmetatable(pl, PRINTS_HELP)

return pl
