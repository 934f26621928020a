-- The options of pl.measure as flags, for the commands that measure.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local pl = require "parlab"
local text = require "parlab.base.text"
local values = require "parlab.cli.values"

local measuring = {}

---@param line string
---@return string[]
local function in_shell(line)
  return { "/bin/sh", "-c", line }
end

---Each is an option of pl.measure: its flags, its argument's name, its converter and its help.
---@type any[][]
local GROUPS = {
  {
    "Sweep",
    {
      "-p --p",
      "LIST",
      nil,
      "Processor counts: 1,2,4 or 1-8 or 2-16+2 or 1-64x2 (default: up to the usable ones).",
    },
    { "-n --n", "LIST", nil, "Problem sizes, written likewise." },
    { "--scaling", "KIND", nil, "strong, or weak: n grows with p." },
    { "--runs", "N", values.number, "Exactly so many runs for each point." },
    { "--min-runs", "N", values.number, "At least so many (default: 3)." },
    { "--max-runs", "N", values.number, "At most so many (default: 200)." },
    { "--warmup", "N", values.number, "Rounds that are not kept (default: 1)." },
    {
      "--precision",
      "F",
      values.fraction,
      "Stop when each median is known this well (default: 2%).",
    },
    { "--budget", "TIME", values.seconds, "Or when this time is spent (default: 10 s)." },
    { "--timeout", "TIME", values.seconds, "End a run that takes longer, and count it as failed." },
    {
      "--processors",
      "N",
      values.number,
      "The processors that the work has, if not this machine's.",
    },
    { "--ignore-load", nil, nil, "Count the runs that other programs disturb like any others." },
    { "--name", "NAME", nil, "The study's name." },
  },
  {
    "Commands",
    { "--shell", nil, nil, "Join the words with blanks, and run them through /bin/sh." },
    { "--p-counts", "WHAT", nil, "threads, or processes of one thread (default: by the command)." },
    { "--confine", nil, nil, "Let the command use only p processors." },
    {
      "--time-from",
      "TEXT",
      nil,
      "Take the time that follows this text in the output, or that a Lua pattern captures.",
    },
    { "--prepare", "TEXT", in_shell, "A shell command to run before each run, untimed." },
    { "--baseline", "TEXT", in_shell, "A shell command that is the sequential program." },
    { "--env", "NAME=VALUE", nil, "Set a variable; {p} and {n} are replaced.", count = "*" },
  },
  {
    "Kernels",
    { "--kernel", "NAME", nil, "Measure a kernel, such as sum or matmul, in place of a command." },
    { "--variant", "NAME", nil, "One of the kernel's variants, such as tuned or textbook." },
    { "--dtype", "TYPE", nil, "f64, f32, i64, i32 or u8." },
    { "--backend", "NAME", nil, "pthreads, openmp, serial, opencl or mpi." },
    { "--device", "WHICH", values.device, "For opencl: an index, gpu, cpu or a part of a name." },
    { "--group", "LIST", nil, "For opencl: the group sizes to try, such as 32-256x2." },
    { "--copy", nil, nil, "For opencl: transfer the arrays even if memory is shared." },
    { "--schedule", "NAME", nil, "block, block_ceil, cyclic, block_cyclic, dynamic or guided." },
    { "--chunk", "N", values.number, "The iterations in a chunk of the last three." },
    { "--pin", nil, nil, "Bind each worker to a processor." },
    { "--probe", nil, nil, "Measure the machine's limits too, and show the roofline." },
    { "--machine", "FILE", nil, "Take them from a profile of `parlab machine --save`." },
    {
      "--steps",
      "N",
      values.number,
      "Of a stencil or of mandelbrot, or parallel regions of synthetic.",
    },
    { "--boundary", "NAME", nil, "Of a stencil: clamp or wrap." },
    {
      "--partition",
      "NAME",
      nil,
      "Of a stencil: rows, rows_cyclic, columns, tiles or block_cyclic.",
    },
    { "--combine", "NAME", nil, "Of a reduction: linear or tree." },
    { "--reproducible", nil, nil, "A reduction gives the same bits for every p." },
    { "--exclusive", nil, nil, "A scan leaves each element out of its own sum." },
    { "--bins", "N", values.number, "Of histogram." },
    { "--seed", "N", values.number, "Of pi." },
    { "--serial", "F", values.fraction, "The serial fraction to plant in synthetic." },
    { "--imbalance", "F", values.fraction, "Likewise, the work that one worker takes for itself." },
    { "--lock", "F", values.fraction, "Likewise, the work under a lock." },
  },
  {
    "MPI ranks",
    { "--script", "FILE", nil, "Measure a Lua script on p ranks, in place of a command." },
    { "--launcher", "WORDS", text.words, "What starts {p} ranks (default: mpirun -n {p})." },
    { "--threads", "N", values.number, "In each rank (default: 1)." },
    { "--halo", "N", values.number, "Steps of jacobi between its exchanges." },
    { "--overlap", nil, nil, "jacobi computes while its halo travels." },
  },
}

---@param option any[]
---@return string name as pl.measure has it
local function name_of(option)
  return (option[1]:match("%-%-(.*)"):gsub("-", "_"))
end

---@param command table
---@param option any[]
---@return table element
local function declare_option(command, option)
  local flags, argument, convert, help = option[1], option[2], option[3], option[4]
  if not argument then
    return command:flag(flags, help)
  end
  local element = command:option(flags, help):argname(argument)
  if convert then
    element:convert(convert)
  end
  if option["count"] then
    element:count(option["count"])
  end
  return element
end

---@param command table
function measuring.declare_all(command)
  for _, group in ipairs(GROUPS) do
    local elements = {}
    for i = 2, #group do
      table.insert(elements, declare_option(command, group[i]))
    end
    command:group(group[1], table.unpack(elements))
  end
end

---@param command table
---@param names string[]
---@return table[] elements
function measuring.declare_some(command, names)
  local by_name, elements = {}, {}
  for _, group in ipairs(GROUPS) do
    for i = 2, #group do
      by_name[name_of(group[i])] = group[i]
    end
  end
  for i, name in ipairs(names) do
    elements[i] = declare_option(command, by_name[name])
  end
  return elements
end

---@param settings string[]
---@return table<string, string>?
local function to_variables(settings)
  local variables = {}
  for _, setting in ipairs(settings) do
    local name, value = setting:match("^([^=]+)=(.*)$")
    if not name then
      console.misuse(("--env takes NAME=VALUE, got '%s'"):format(setting))
    end
    variables[name] = value
  end
  return next(variables) and variables
end

---@param arguments table
---@return parlab.MeasureOptions
function measuring.options(arguments)
  local options = { progress = true }
  for _, group in ipairs(GROUPS) do
    for i = 2, #group do
      options[name_of(group[i])] = arguments[name_of(group[i])]
    end
  end
  options.machine = arguments.machine and console.check(pl.load_machine(arguments.machine))
  options.env = to_variables(arguments.env)
  return options
end

---A pipe or a device gets the study only once, at the end.
---@param paths string[]
---@return string[] paths to save to as the runs end
function measuring.files_among(paths)
  local files = {}
  for _, path in ipairs(paths) do
    if core.text.file_identity(path) then
      table.insert(files, path)
    end
  end
  return files
end

return measuring
