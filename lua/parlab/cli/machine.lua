-- parlab machine: describes this machine, probes it, or shows a profile.
local console = require "parlab.cli.console"
local file = require "parlab.machine.format"
local flags = require "parlab.cli.flags"
local machines = require "parlab.machine"
local outputs = require "parlab.cli.outputs"
local pl = require "parlab"
local rescue = require "parlab.cli.rescue"

local machine = {}

local OPTIONS = {
  { "load", "path", "show a profile that was saved or written by hand" },
  { "save", "path", "save the profile as JSON" },
  { "json", "flag", "print JSON, for programs" },
}

---@param command table
function machine.declare(command)
  command
    :summary("Describe or probe this machine.")
    :description("Describes this machine's processors, caches and memory, and measures its limits.")
    :epilog("Example: parlab machine --probe --save laptop.json")
  local probe = flags.declare(command, machines.PROBING.list)
  local load = flags.declare(command, OPTIONS)
  command:mutex(probe, load)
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
    return rescue.deliver(rescue.PROFILE, found, { arguments.save }, show) and 0 or 1
  elseif arguments.save then
    console.check(found:save(arguments.save))
  end
  show()
end

return machine
