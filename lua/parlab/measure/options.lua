-- The options of pl.measure, in the groups in which `parlab scale` lists their flags.
local command = require "parlab.base.command"
local kernel = require "parlab.kernel"
local options = require "parlab.base.options"
local parameters = require "parlab.measure.parameters"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---The type of an option that the workload checks itself.
---@param annotation string
---@param argument? string
---@param syntax? string
---@return parlab.OptionType
local function own(annotation, argument, syntax)
  return { annotation = annotation, argument = argument, syntax = syntax }
end

local SIZES = own("number|number[]|string|fun(p: integer): number", "LIST")

local TRACED = {
  annotation = options.TYPES.counts.annotation .. "|boolean",
  check = function(fn, name, value)
    return value and options.TYPES.counts.check(fn, name, value == true and 64 or value)
  end,
}

local BACKENDS = { "pthreads", "openmp", "serial", "opencl", "mpi" }

local groups = {}

groups.SWEEP = {
  { "p", "counts", "processor counts: 1,2,4 or 1-8 or 2-16+2 or 1-64x2; else up to the usable" },
  { "n", SIZES, "problem sizes, written likewise; each runs with each p" },
  parameters.OPTION,
  { "scaling", { "strong", "weak" }, "whether n stays or grows with p" },
  { "runs", "count", "exactly so many runs for each point" },
  { "min_runs", "count", "at least so many; 3 unless this or @budget is given" },
  { "max_runs", "count", "at most so many", default = 200 },
  { "warmup", "count_from_0", "rounds that are not kept", default = 1 },
  { "precision", "efficiency", "stop when each median is known to this fraction", default = 0.02 },
  { "budget", "time_limit", "or when so many seconds are spent", default = 10 },
  { "timeout", "time_limit", "end a run that takes longer, and count it as failed" },
  { "processors", "count", "those that the work has, if not this machine's" },
  { "ignore_load", "flag", "count the runs that other programs disturb like any others" },
  { "name", "string", "the study's, in place of the command or the kernel" },
  { "progress", "flag", "false hides the bar; true logs if there is none", argument = false },
  { "save", own "string|string[]", "files that get the study as the runs end" },
  { "resume", own "parlab.Study|string", "a sweep to continue; it supplies absent options" },
}

groups.COMMAND = {
  command.OPTIONS.command,
  command.OPTIONS.shell,
  command.OPTIONS.keep_braces,
  command.OPTIONS.p_counts,
  { "confine", "flag", "let the command use only p processors" },
  {
    "time_from",
    own("string|fun(output: string, errors: string): number?", "TEXT"),
    "take the time that follows this text in the output, or that a Lua pattern captures",
  },
  command.OPTIONS.prepare,
  { "baseline", command.STEP, "the sequential program" },
  command.OPTIONS.env,
  { "trace", TRACED, "trace it at these larger p (true: 64), to predict and diagnose from that" },
  { "trace_n", "positive", "the size to trace, if not the largest", argument = false },
}

groups.FUNCTION = {
  {
    "fn",
    own "fun(p: integer, n: number?, prepared: any, params: parlab.Params?)",
    "a function to measure; it gets what @prepare returned",
  },
}

groups.KERNEL = {
  {
    "kernel",
    own("string|parlab.CompiledKernel", "NAME"),
    "a kernel to measure, such as sum or matmul",
    values = tables.pluck(kernel.list(), "name"),
  },
  {
    "dtype",
    own("parlab.Dtype", "TYPE"),
    "of its inputs: " .. text.list(kernel.DTYPES, "or"),
    values = kernel.DTYPES,
  },
  {
    "args",
    own "table|fun(n: integer, params: table): any",
    "for a pl.kernel: its arguments, by position or by name; missing arrays are random",
    argument = false,
  },
  {
    "backend",
    own("string", "NAME"),
    "what runs it: " .. text.list(BACKENDS, "or"),
    values = BACKENDS,
  },
  {
    "device",
    own("parlab.DeviceChoice", "WHICH", "index_or_name"),
    "for opencl: an index, gpu, cpu or a part of a name",
  },
  { "group", own("integer|integer[]|string", "LIST"), "for opencl: the group sizes to try" },
  { "probe", "flag", "measure the machine's limits too, for the roofline" },
  { "machine", own("parlab.Machine", "FILE"), "this machine's profile, in place of @probe" },
}

groups.RANKS = {
  { "script", own("string", "FILE"), "a Lua script to measure on p ranks" },
  { "launcher", own("string[]", "WORDS", "words"), "what starts {p} ranks, if not mpirun -n {p}" },
  { "interpreter", own "string[]", "what runs Lua on each rank" },
}

---Adds those of the kernels' own options that no group has yet.
---@param group parlab.Option[]
---@param ... parlab.Backend
local function add_options_of_kernels(group, ...)
  local listed = options.schema(nil, groups.KERNEL).types
  for _, option in ipairs(kernel.study_options(...)) do
    if not listed[option[1]] then
      table.insert(group, option)
    end
  end
end

add_options_of_kernels(groups.KERNEL, "threads", "opencl")
tables.append(groups.KERNEL, kernel.COMPILED_OPTIONS)
add_options_of_kernels(groups.RANKS, "mpi")

local OF_WORKLOADS = { groups.COMMAND, groups.FUNCTION, groups.KERNEL, groups.RANKS }

groups.schema = options.schema("parlab.MeasureOptions", groups.SWEEP, table.unpack(OF_WORKLOADS))

return groups
