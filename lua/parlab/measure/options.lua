-- The options of pl.measure, in the groups in which `parlab scale` lists their flags.
local command = require "parlab.base.command"
local options = require "parlab.base.options"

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

local groups = {}

groups.SWEEP = {
  { "p", "counts", "processor counts: 1,2,4 or 1-8 or 2-16+2 or 1-64x2; else up to the usable" },
  { "n", SIZES, "problem sizes, written likewise; each runs with each p" },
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
    own "fun(p: integer, n: number?, prepared: any)",
    "a function to measure; it gets what @prepare returned",
  },
}

groups.KERNEL = {
  { "kernel", own("string", "NAME"), "a kernel to measure, such as sum or matmul" },
  { "variant", own("string", "NAME"), "one of the kernel's, such as tuned or textbook" },
  { "dtype", own("parlab.Dtype", "TYPE"), "of its inputs: f64, f32, i64, i32 or u8" },
  { "backend", own("string", "NAME"), "pthreads, openmp, serial, opencl or mpi" },
  {
    "device",
    own("parlab.DeviceChoice", "WHICH", "index_or_name"),
    "for opencl: an index, gpu, cpu or a part of a name",
  },
  { "group", own("integer|integer[]|string", "LIST"), "for opencl: the group sizes to try" },
  { "copy", "flag", "for opencl: transfer the arrays even if memory is shared" },
  { "pin", "flag", "bind each worker to a processor" },
  { "probe", "flag", "measure the machine's limits too, for the roofline" },
  { "machine", own("parlab.Machine", "FILE"), "this machine's profile, in place of @probe" },
  { "schedule", own("string", "NAME"), "such as block, cyclic, dynamic or guided" },
  { "chunk", "count", "the iterations in a chunk of the schedule" },
  { "steps", "count_from_0", "of a stencil or of mandelbrot, or parallel regions of synthetic" },
  { "boundary", own("string", "NAME"), "of a stencil: clamp or wrap" },
  { "partition", own("string", "NAME"), "of a stencil: rows, columns, tiles and so on" },
  { "combine", own("string", "NAME"), "of a reduction: linear or tree" },
  { "reproducible", "flag", "a reduction gives the same bits for every p" },
  { "exclusive", "flag", "a scan leaves each element out of its own sum" },
  { "bins", "count", "of histogram" },
  { "seed", "integer", "of pi" },
  { "serial", "fraction", "the serial fraction to plant in synthetic" },
  { "imbalance", "fraction", "likewise, the work that one worker takes for itself" },
  { "lock", "fraction", "likewise, the work under a lock" },
}

groups.RANKS = {
  { "script", own("string", "FILE"), "a Lua script to measure on p ranks" },
  { "launcher", own("string[]", "WORDS", "words"), "what starts {p} ranks, if not mpirun -n {p}" },
  { "interpreter", own "string[]", "what runs Lua on each rank" },
  { "threads", "count", "in each rank" },
  { "halo", "count", "steps of a stencil between its exchanges" },
  { "overlap", "flag", "a stencil computes while its halo travels" },
}

local OF_WORKLOADS = { groups.COMMAND, groups.FUNCTION, groups.KERNEL, groups.RANKS }

groups.schema = options.schema("parlab.MeasureOptions", groups.SWEEP, table.unpack(OF_WORKLOADS))

return groups
