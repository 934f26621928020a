-- Traces against the truth: sleeping twins, programs that were really fixed, and real programs.
local core = require "parlab.core"
local pl = require "parlab"
local planted = require "spec.trace.planted"
local ranks = require "spec.trace.ranks"

local function verdict(is_met)
  return is_met and "ok" or "MISSED"
end

local function time_once(command, settings, confine)
  local outcome = assert(core.process.run(command, settings, { confine = confine }))
  assert(outcome.exit_code == 0, outcome.errors)
  return outcome.time
end

--- The shortest of a few runs, since other programs can only slow one down.
local function twin_time(command, p, setting)
  local settings = {
    "TWIN=1",
    "WORKERS=" .. p,
    "OMP_NUM_THREADS=" .. p,
    "OMP_WAIT_POLICY=passive",
    "KMP_LOCK_KIND=futex",
    setting,
  }
  local shortest = math.huge
  for _ = 1, 3 do
    shortest = math.min(shortest, time_once(command, settings))
  end
  return shortest
end

local function against_twin(name, command, case, p)
  local trace = planted.trace(command, p, { case[2] })
  local twin = twin_time(command, p, case[2])
  local miss = trace.time / twin - 1
  local is_found, loss = true, ""
  if not case.faultless then
    is_found, loss = planted.is_found(trace, case[1])
  end
  local is_met = is_found and math.abs(miss) <= (case.tasks and 0.15 or 0.1)
  local row = "%-38s p = %2d  %4.0f ms, twin %4.0f  %+5.1f%%  %-6s %s"
  print(row:format(name, p, 1e3 * trace.time, 1e3 * twin, 100 * miss, verdict(is_met), loss))
end

local function twins(wanted)
  local function at_each_p(name, case, command_of)
    if wanted("trace twin " .. name) then
      for _, p in ipairs { 8, 32, 64 } do
        against_twin(name, command_of(), case, p)
      end
    end
  end
  planted.each(function(case, compiler, name)
    at_each_p(name, case, function()
      return { planted.build(case[1], compiler) }
    end)
  end)
  at_each_p("dynamic", { "", "OMP_SCHEDULE=dynamic", faultless = true }, function()
    return { planted.build("triangle.c") }
  end)
  at_each_p("pipeline", { faultless = true }, function()
    return { "sh", "-c", "$0 2 40 | $0 10 | $0 3", planted.build("stage.c") }
  end)
  at_each_p("python", { faultless = true }, function()
    return { "/usr/bin/python3", "spec/trace/programs/pool.py" }
  end)
end

--- Ranks that sleep have no twin for a slow network, so the truth comes from the programs' text.
local function mpi_jobs(wanted)
  local folder = os.tmpname()
  assert(os.remove(folder) and os.execute("mkdir " .. folder))
  for _, case in ipairs(ranks.CASES) do
    local name = table.concat({ case[1], case[2] }, " ")
    for _, p in ipairs(wanted("trace mpi " .. name) and { 8, 32, 64 } or {}) do
      local trace = ranks.trace(folder, case, p, 1)
      local miss, loss = 1e3 * trace.time / case.ms(p) - 1, trace.losses[1]
      local is_met = math.abs(miss) <= 0.1 and (case.faultless or ranks.is_found(trace, case[1]))
      local row = "%-22s p = %2d  %4.0f ms, by formula %4.0f  %+5.1f%%  %-6s %s at %s"
      local ms, result = 1e3 * trace.time, verdict(is_met)
      print(row:format(name, p, ms, case.ms(p), 100 * miss, result, loss.cause, loss.place))
    end
  end
  os.execute("rm -r " .. folder)
end

local function what_ifs(wanted)
  for _, source in ipairs { "serial.c", "lock.c", "reader.c", "tasks.c" } do
    for _, p in ipairs(wanted("trace what_if " .. source) and { 8, 64 } or {}) do
      local program = planted.build(source)
      local trace = planted.trace({ program }, p)
      local time = core.trace.what_if(trace.phases, trace.losses[1].place, 2)
      local fixed = twin_time({ program, "faster" }, p)
      local row = "what_if %-10s p = %2d  %4.0f ms, the fixed program's twin %4.0f  %+5.1f%%"
      print(row:format(source, p, 1e3 * time, 1e3 * fixed, 100 * (time / fixed - 1)))
    end
  end
end

local function write_words(path)
  local file <close> = assert(io.open(path, "w"))
  math.randomseed(1)
  for _ = 1, 1200000 do
    file:write(("%x %d word%d\n"):format(math.random(1 << 24), math.random(999), math.random(99)))
  end
end

local function real_programs(wanted)
  local input, is_written = os.tmpname(), false
  for _, command in ipairs {
    { "pigz", "-p2", "-c", input },
    { "xz", "-T2", "-1", "-c", input },
    { "zstd", "-T2", "-9", "-B2M", "-c", input },
    { "sort", "--parallel=2", "-S", "500M", input },
  } do
    if wanted("trace real " .. command[1]) then
      if not is_written then
        write_words(input)
        is_written = true
      end
      -- In turn, since a machine's speed drifts.
      local time, cost, one, two = math.huge, math.huge, math.huge, math.huge
      for _ = 1, 5 do
        local trace = planted.trace(command, 2, {}, { confine = 1 })
        time, cost = math.min(time, trace.time), math.min(cost, trace.outcome.time)
        two = math.min(two, time_once(command, {}, 2))
        one = math.min(one, time_once(command, {}, 1))
      end
      local is_met = math.abs(time / two - 1) <= 0.15 and cost <= 1.5 * one
      local row = "%-5s traced %.2f s, on two cores %.2f s  %+5.1f%%; cost %.2f of one core's  %s"
      print(row:format(command[1], time, two, 100 * (time / two - 1), cost / one, verdict(is_met)))
    end
  end
  os.remove(input)
end

--- Programs whose structure is perfect. A study must not promise them what their trace does.
local function unseen_faults(wanted)
  for _, case in ipairs {
    { "stream", "bandwidth", "stream.c" },
    { "false sharing", "false_sharing", "sharing.c" },
    { "the same, padded", "none", "sharing.c", "padded" },
  } do
    if wanted("trace study " .. case[1]) then
      local command = { planted.build(case[3]), case[4] }
      local study = assert(pl.measure { command = command, runs = 5, trace = 64 })
      local finding = study:diagnose().suspect or "none"
      local found, one = study:predict(64), study:rows()[1].time
      local row = "%-17s speedup at p = 64: %.1f (%.1f to %.1f), %s  %s"
      local result = verdict(finding == case[2] and (case[4] or found.speedup < 32))
      print(row:format(case[1], found.speedup, one / found.high, one / found.low, finding, result))
    end
  end
end

return function(wanted)
  twins(wanted)
  mpi_jobs(wanted)
  what_ifs(wanted)
  real_programs(wanted)
  unseen_faults(wanted)
end
