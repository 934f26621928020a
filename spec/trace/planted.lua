-- The programs with a planted fault each, for the specs and the benchmark.
local core = require "parlab.core"

local planted = {}

local SOURCES = "spec/trace/programs/"
local BUILT = (os.getenv("PARLAB_BUILD") or "build") .. "/trace_programs/"
local COMPILERS = {
  gcc = "gcc -D_GNU_SOURCE -O2 -g -fopenmp -pthread %s -lm -o %s",
  clang = "clang -D_GNU_SOURCE -O2 -g -fopenmp -pthread %s -lm -o %s",
  ["g++"] = "g++ -O2 -g -pthread %s -o %s",
  rustc = "rustc -O -g %s -o %s",
  static = "gcc -O2 -static -pthread %s -o %s",
  bare = "gcc -O2 -fopenmp -pthread %s -o %s",
  stripped = "gcc -O2 -s -fopenmp -pthread %s -o %s",
}

local built = {}

--- The path of the program, which is compiled when its source is newer.
function planted.build(source, compiler)
  compiler = compiler or "gcc"
  local path = BUILT .. source:gsub("%..*", "") .. "-" .. compiler
  if not built[path] then
    -- Another spec file may be building or running the same program.
    local is_current = ("[ %s -nt %s -a %s -nt %swork.h ]"):format(path, SOURCES .. source, path, SOURCES)
    local command = is_current .. " || " .. COMPILERS[compiler]:format(SOURCES .. source, path)
    assert(os.execute(("mkdir -p %s && MAKEFLAGS= flock %s sh -c '%s'"):format(BUILT, BUILT, command)))
    built[path] = true
  end
  return path
end

--- The line that is marked, and the cause that the mark names.
function planted.mark(source)
  local number = 0
  for line in io.lines(SOURCES .. source) do
    number = number + 1
    if line:find("planted: ") then
      return number, line:match("planted: (%a+)")
    end
  end
end

function planted.trace(command, p, settings, how)
  how = how or {}
  how.p = p
  how.timeout = how.timeout or 240
  local all = { "OMP_NUM_THREADS=" .. p, table.unpack(settings or {}) }
  return assert(core.trace.run(command, all, how))
end

--- Whether the first loss has the planted cause, within two lines of the mark; and what it is.
function planted.is_found(trace, source)
  local line, cause = planted.mark(source)
  local loss = trace.losses[1]
  local place = trace.places[loss.place]
  local is_near = place.place:match("^[^:]*") == source and math.abs(place.line - line) <= 2
  return is_near and loss.cause == cause, loss.cause .. " at " .. place.place
end

local function triangle(p)
  local ms = 0
  for i = 127, 128 - 128 // p, -1 do
    ms = ms + i * i / 300 + 2
  end
  return ms
end

local function queue_at_lock(free, held)
  return function()
    return free + 64 * held
  end
end

--- `ms(p)` is the time on 8 to 64 processors, worked out from the program's text.
-- stylua: ignore
planted.CASES = {
  { "serial.c", openmp = true, ms = function(p) return 300 + 1280 / p end },
  { "triangle.c", "OMP_SCHEDULE=static", openmp = true, ms = triangle },
  { "steps.c", openmp = true, ms = function(p) return 8 * (29 + 128 / p) end },
  { "critical.c", openmp = true, ms = queue_at_lock(16, 6) },
  { "single.c", openmp = true, ms = function(p) return 4 * (60 + 256 / p) end },
  { "ordered.c", openmp = true, ms = queue_at_lock(16, 6) },
  { "producer.c", openmp = true, tasks = true, ms = function() return 64 * 5 + 20 end },
  { "helper.c", openmp = true, ms = function(p) return 300 + 640 / p end },
  { "tasks.c", openmp = true, tasks = true },
  { "depend.c", openmp = true, tasks = true, ms = function() return 15 * 20 end },
  { "lock.c", "LOCK=mutex", ms = queue_at_lock(24, 8) },
  { "lock.c", "LOCK=rwlock", ms = queue_at_lock(24, 8) },
  { "lock.c", "LOCK=semaphore", ms = queue_at_lock(24, 8) },
  { "permits.c", ms = function() return 32 * 20 // 2 end },
  { "reader.c", ms = function() return 64 * 5 + 20 end },
  { "receiver.c", ms = function() return 64 * 5 + 20 end },
  { "barrier.c", ms = function() return 8 * 40 end },
  { "spin.c", ms = function() return 8 * 40 end },
  { "conditions.c", ms = function() return 8 * 40 end },
  { "atomics.c", ms = function(p) return 200 + 256 * 6 / p end },
  { "forks.c", ms = function() return 400 end },
  { "threads.cpp", compiler = "g++", ms = queue_at_lock(16, 6) },
  { "threads.rs", compiler = "rustc", ms = queue_at_lock(16, 6) },
}

--- Calls `visit(case, compiler, name)` for each program with each of its compilers.
function planted.each(visit)
  for _, case in ipairs(planted.CASES) do
    for _, compiler in ipairs(case.openmp and { "gcc", "clang" } or { case.compiler or "gcc" }) do
      local is_needed = compiler == "gcc" or compiler == "g++"
      if is_needed or os.execute(("command -v %s >/dev/null"):format(compiler)) then
        visit(case, compiler, table.concat({ case[1], compiler, case[2] }, " "))
      end
    end
  end
end

return planted
