-- parlab scale: measures a command or a kernel.
local console = require "parlab.cli.console"
local outputs = require "parlab.cli.outputs"
local pl = require "parlab"
local rehearsal = require "parlab.cli.rehearsal"
local results = require "parlab.cli.results"
local text = require "parlab.text"
local values = require "parlab.cli.values"

local scale = {}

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
    { "--name", "NAME", nil, "The study's name." },
  },
  {
    "Commands",
    { "--shell", nil, nil, "Join the words with blanks, and run them through /bin/sh." },
    { "--confine", nil, nil, "Let the command use only p processors." },
    {
      "--time-from",
      "TEXT",
      nil,
      "Take the time that follows this text in the output, or that a Lua pattern captures.",
    },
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

---@param command table
function scale.declare(command)
  command
    :summary("Measure how a command or a kernel scales.")
    :description(
      "Measures how a command or a kernel scales. {p} and {n} in the command are replaced, and "
        .. "OMP_NUM_THREADS and its kin are set to p."
    )
    :usage(
      "Usage: parlab scale [options] -- COMMAND...\n       parlab scale [options] --kernel NAME"
    )
    :epilog("Example: parlab scale -p 1,2,4 -- xz -T{p} -kc big.tar")
  command:argument("command", "The program and its arguments."):args("*"):argname("COMMAND")
  for _, group in ipairs(GROUPS) do
    local elements = {}
    for i, option in ipairs { table.unpack(group, 2) } do
      local flags, argument, convert, help = option[1], option[2], option[3], option[4]
      elements[i] = argument and command:option(flags, help):argname(argument)
        or command:flag(flags, help)
      if convert then
        elements[i]:convert(convert)
      end
    end
    if group[1] == "Commands" then
      table.move({
        command
          :option("--prepare", "A shell command to run before each run, untimed.")
          :argname("TEXT"),
        command
          :option("--baseline", "A shell command that is the sequential program.")
          :argname("TEXT"),
        command
          :option("--env", "Set a variable; {p} and {n} are replaced.")
          :argname("NAME=VALUE")
          :count("*"),
      }, 1, 3, #elements + 1, elements)
    end
    command:group(group[1], table.unpack(elements))
  end
  results.declare_questions(command)
  results.declare_output(command)
end

---@param arguments table
---@return parlab.MeasureOptions
local function measure_options(arguments)
  local options, words = {}, arguments.command
  for _, group in ipairs(GROUPS) do
    for _, option in ipairs { table.unpack(group, 2) } do
      local name = option[1]:match("%-%-(.*)"):gsub("-", "_")
      options[name] = arguments[name]
    end
  end
  if (#words > 0) == (options.kernel ~= nil or options.script ~= nil) then
    console.misuse("give either a command after --, or --kernel. See --help.")
  end
  options.command = #words > 0 and (options.shell and table.concat(words, " ") or words) or nil
  options.machine = arguments.machine and console.check(pl.load_machine(arguments.machine))
  options.prepare = arguments.prepare and { "/bin/sh", "-c", arguments.prepare }
  options.baseline = arguments.baseline and { "/bin/sh", "-c", arguments.baseline }
  for _, setting in ipairs(arguments.env) do
    local name, value = setting:match("^([^=]+)=(.*)$")
    options.env = options.env or {}
    options.env[name or console.misuse(("--env takes NAME=VALUE, got '%s'"):format(setting))] =
      value
  end
  return options
end

---@param arguments table
---@return integer?
function scale.run(arguments)
  results.check(arguments, outputs.add_options({}, arguments, { "machine", "script" }))
  if arguments.plot == "roofline" and not (arguments.probe or arguments.machine) then
    console.misuse("--plot roofline needs --probe or --machine")
  end
  local options = measure_options(arguments)
  rehearsal.check(options, arguments)
  local study, problem = pl.measure(options)
  if not study then
    local word = not arguments.shell and #arguments.command == 1 and arguments.command[1]
    return console.fail(
      problem .. (word and word:find(" ") and ". A command in one string needs --shell" or "")
    )
  end
  local succeeded = results.deliver_measured(study, arguments)
  for _, point in ipairs(study.interrupted and {} or study.points) do
    if #point.samples == 0 then
      succeeded = false
      console.warn(("every run failed at p = %d"):format(point.p))
    end
  end
  if study.interrupted then
    console.fail("interrupted")
  elseif arguments.baseline and #study.baselines == 0 then
    console.fail("every run of the baseline failed")
  end
  return succeeded and 0 or 1
end

return scale
