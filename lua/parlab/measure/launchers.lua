-- Tells from a command's words whether p counts its threads or its processes.
local launchers = {}

---@alias parlab.Counted "threads"|"processes"

local RANKS = "-n -np --n --np -c -N --ntasks --nodes -ppn --ppn --npernode"
local TASKS = "-n --ntasks -N --nodes --ntasks-per-node"
local JOBS = "-j --jobs"

---Programs that start processes, each with the options that say how many.
local COUNT_OPTIONS = {
  mpirun = RANKS,
  mpiexec = RANKS,
  orterun = RANKS,
  prterun = RANKS,
  oshrun = RANKS,
  cafrun = RANKS,
  horovodrun = RANKS,
  ibrun = RANKS,
  srun = TASKS,
  aprun = "-n",
  jsrun = "-n --nrs -p --np",
  flux = "-n --ntasks",
  charmrun = "+p",
  torchrun = "--nproc_per_node --nproc-per-node",
  xargs = "-P --max-procs",
  parallel = "-j --jobs -P --max-procs",
  make = JOBS,
  gmake = JOBS,
  ninja = JOBS,
  scons = JOBS,
  meson = JOBS,
  cargo = JOBS,
  bazel = JOBS,
  prove = JOBS,
  cmake = "-j --parallel",
  ctest = "-j --parallel",
  pytest = "-n --numprocesses",
  julia = "-p --procs",
}

local COUNT_VARIABLES =
  { "MAKEFLAGS", "CMAKE_BUILD_PARALLEL_LEVEL", "CTEST_PARALLEL_LEVEL", "SLURM_NTASKS" }

---The words of each simple command, since any word may be a line for a shell.
---@param words string[]
---@return string[][]
local function simple_commands(words)
  local line = table.concat(words, " "):gsub("%${PARLAB_P}", "{p}"):gsub("%$PARLAB_P", "{p}")
  local commands = {}
  for simple in line:gsub("\\\n", " "):gmatch("[^;|&\n]+") do
    local tokens = {}
    for token in simple:gmatch("[^%s'\"`()]+") do
      table.insert(tokens, token)
    end
    table.insert(commands, tokens)
  end
  return commands
end

---@param options string
---@param tokens string[]
---@param i integer
---@return string? value if the token is one of the options
local function option_value(options, tokens, i)
  for option in options:gmatch("%S+") do
    local rest = tokens[i]:sub(#option + 1)
    if tokens[i] == option then
      return tokens[i + 1]
    elseif tokens[i]:sub(1, #option) == option and rest:find("^[=%d{$]") then
      return rest
    end
  end
  -- Short options may be run together, as in `xargs -0P4` and `make -sj4`.
  local letter, value = tokens[i]:match("^%-%w+([jP])(.*)$")
  if letter and options:find("-" .. letter .. " ", 1, true) then
    return value == "" and tokens[i + 1] or value
  end
end

---@param tokens string[]
---@return boolean
local function starts_p_processes(tokens)
  local options, value_at = nil, nil
  for i, token in ipairs(tokens) do
    local name = token:match("[^/]*$"):match("^[^.]*") -- /usr/bin/mpiexec.hydra is mpiexec
    if COUNT_OPTIONS[name] then
      options = COUNT_OPTIONS[name]
    elseif token == "--" or token:find("^%.?%.?/") and i ~= value_at then
      options = nil -- this is the program that is started, and its own options follow
    elseif options then
      local value = option_value(options, tokens, i)
      if value and value:find("{p}", 1, true) then
        return true
      end
      if value and (token == "-n" or token == "-np") then
        options = nil -- the number of processes is fixed
      end
    end
    value_at = token:find("^%-") and i + 1 or nil
  end
  return false
end

---@param words string[]
---@param env? table<string, any>
---@return parlab.Counted
function launchers.p_counts(words, env)
  for _, tokens in ipairs(simple_commands(words)) do
    if starts_p_processes(tokens) then
      return "processes"
    end
  end
  local line = table.concat(words, " ")
  for _, name in ipairs(COUNT_VARIABLES) do
    local value = env and env[name] or line:match(name .. "=(%S+)")
    if tostring(value):find("{p}", 1, true) then
      return "processes"
    end
  end
  -- As in `for i in $(seq {p}); do ./worker & done`.
  return line:find("%f[%w]seq 1? ?{p}.*&") and "processes" or "threads"
end

return launchers
