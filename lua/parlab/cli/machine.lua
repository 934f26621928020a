-- parlab machine: describes this machine, probes it, or shows a profile.
local console = require "parlab.cli.console"
local file = require "parlab.machine.format"
local outputs = require "parlab.cli.outputs"
local pl = require "parlab"
local rescue = require "parlab.cli.rescue"
local values = require "parlab.cli.values"

local machine = {}

---@param command table
function machine.declare(command)
  command
    :summary("Describe or probe this machine.")
    :description("Describes this machine's processors, caches and memory, and measures its limits.")
    :epilog("Example: parlab machine --probe --save laptop.json")
  command:mutex(
    command:flag("--probe", "Measure peak flop/s, bandwidths, latencies and the costs of threads."),
    command:option("--load", "Show a profile that was saved or written by hand."):argname("FILE")
  )
  command
    :option("--budget", "The time that --probe may take (default: 10 s).")
    :argname("TIME")
    :convert(values.seconds)
  command:option("--save", "Save the profile as JSON."):argname("FILE")
  command:flag("--json", "Print JSON, for programs.")
end

---@param arguments table
---@return integer? status
function machine.run(arguments)
  if arguments.budget and not arguments.probe then
    console.misuse("--budget goes with --probe")
  end
  outputs.check(
    outputs.add_options({}, arguments, { "load" }),
    outputs.add_options({}, arguments, { "save" })
  )
  local found = arguments.load and console.check(pl.load_machine(arguments.load))
    or console.check(pl.machine { probe = arguments.probe, budget = arguments.budget })
  local function show()
    console.print((arguments.json and file.write or tostring)(found))
    return true
  end
  if arguments.probe then
    return rescue.profile(found, { arguments.save }, show) and 0 or 1
  elseif arguments.save then
    console.check(found:save(arguments.save))
  end
  show()
end

return machine
