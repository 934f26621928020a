-- Traces an OpenMP program for 64 cores, mends the loop that the trace names, and traces it again.
local pl = require "parlab"

local source = debug.getinfo(1, "S").source:match("^@(.-)[^/]*$") .. "nbody.c"
local file <close> = assert(io.open(source))
local code = file:read("a")

local folder = os.tmpname()
assert(os.remove(folder) and os.execute("mkdir " .. folder))

local function trace(program)
  local copy = assert(io.open(folder .. "/nbody.c", "w"))
  assert(copy:write(program):close())
  assert(os.execute(("cd %s && cc -O2 -g -fopenmp nbody.c -o nbody -lm"):format(folder)))
  return assert(pl.trace { command = { folder .. "/nbody" }, name = "nbody", p = 64 })
end

local before = trace(code)
print(before)

local loop = "    for %(int k = 0; k < PROBES"
local after = trace((code:gsub(loop, "#pragma omp parallel for\n%0")))
print("\nThe fix: `#pragma omp parallel for` before the outer loop of sample_potential.")
print(("On 64 cores, before: %.1f ms, a speedup of %.1f"):format(before.time * 1e3, before.speedup))
print(("On 64 cores, after:  %.1f ms, a speedup of %.1f"):format(after.time * 1e3, after.speedup))
os.execute("rm -r " .. folder)
