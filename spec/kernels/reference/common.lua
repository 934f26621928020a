-- The files in this folder check each kernel against plain Lua. The instruction set is chosen once
-- in a process, so results_spec.lua runs them in one process for each.
local kernels = require("parlab.kernel").list()

local common = {}

common.DTYPES = { "f64", "f32", "i64", "i32", "u8" }

-- ThreadSanitizer does not understand libgomp's barriers.
local OPENMP = os.getenv("PARLAB_NO_OPENMP") and "pthreads" or "openmp"
local TEAMS =
  { { 1, "pthreads" }, { 2, "pthreads" }, { 3, OPENMP }, { 7, "pthreads" }, { 40, "serial" } }

--- Calls `body(options)` for each variant of the kernel on each team, and names the one that fails.
function common.each_way(kernel, what, body)
  for _, description in ipairs(kernels) do
    for _, variant in ipairs(description.name == kernel and description.variants or {}) do
      for _, team in ipairs(TEAMS) do
        local passed, problem = pcall(body, { variant = variant, p = team[1], backend = team[2] })
        if not passed then
          error(
            ("%s of %s, %s on %d %s: %s"):format(kernel, what, variant, team[1], team[2], problem),
            0
          )
        end
        common.runs = (common.runs or 0) + 1
      end
    end
  end
end

local TOLERANCE = { f64 = 1e-13, f32 = 2e-5 }

function common.compare(expected, actual)
  local tolerance = TOLERANCE[actual.dtype] or 0
  assert(#actual == #expected, "the length differs")
  for i, value in pairs(expected) do
    local near = math.abs(actual[i] - value) < tolerance * math.abs(value)
    if actual[i] ~= value and not near then
      error(("element %d is %s, not %s"):format(i, actual[i], value))
    end
  end
end

function common.elements(array)
  local list = {}
  for i, value in pairs(array) do
    list[i] = value
  end
  return list
end

return common
