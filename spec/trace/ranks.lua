-- The MPI programs with a planted fault each, for the specs and the benchmark.
local planted = require "spec.trace.planted"
local sandbox = require "spec.mpi.sandbox"
local support = require "spec.support"

local ranks = {}

local quote = support.quote

local function run(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read("a")
end

--- Items of 20 ms go to whoever is free, beside one of 260 ms.
local function farm(p)
  local rounds = 13
  while (rounds - 13) + rounds * (p - 2) < 127 do
    rounds = rounds + 1
  end
  return 20 * rounds
end

--- `ms(p)` is the time that follows from the program's text. A link takes 10 ms for a megabyte.
-- stylua: ignore
ranks.CASES = {
  { "mpi_late.c", ms = function() return 8 * 40 end },
  { "mpi_root.c", ms = function(p) return 300 + 1280 / p end },
  { "mpi_halo.c", ms = function() return 8 * (10 + 20) end },
  { "mpi_halo.c", "OVERLAP=1", ms = function() return 8 * 20 end },
  { "mpi_farm.c", faultless = true, ms = farm },
  { "mpi_farm.c", "POLL=1", faultless = true, ms = farm },
}

--- Compiles a program into the folder, and returns its name there.
function ranks.build(folder, source)
  local name = source:gsub("%.c$", "")
  local command = "mpicc -O2 -g spec/trace/programs/%s -o %s"
  assert(os.execute(command:format(source, quote(folder .. "/" .. name))))
  return "./" .. name
end

--- The start of a shell command that runs `parlab` there. It may not oversubscribe by itself.
function ranks.parlab(folder)
  local script <close> = assert(io.open(folder .. "/main.lua", "w"))
  script:write('os.exit(require("parlab.cli").main(arg), true)\n')
  return sandbox.enter(folder)
    .. "env -u OMPI_MCA_rmaps_base_oversubscribe timeout -k 5 280 "
    .. support.LUA
    .. " main.lua "
end

--- What `parlab trace --json` says of a case, with all its times multiplied by `scale`.
function ranks.trace(folder, case, p, scale)
  local program = ranks.build(folder, case[1])
  local line = "%s trace --json -p %d --env SCALE=%s --env %s --bandwidth %d -- mpirun -np {p} %s"
  local setting, bandwidth = case[2] or "UNUSED=1", math.floor(1e8 / scale + 0.5)
  local output = run(line:format(ranks.parlab(folder), p, scale, setting, bandwidth, program))
  return assert(require("dkjson").decode(output))
end

function ranks.is_found(trace, source)
  local line, cause = planted.mark(source)
  local loss = trace.losses[1]
  return loss.cause == cause and loss.place == ("%s:%d"):format(source, line)
end

return ranks
