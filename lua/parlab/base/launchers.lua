-- Tells from a command's words whether p counts its threads or its processes.
local text = require "parlab.base.text"

local launchers = {}

---@alias parlab.Counted "threads"|"processes"

local RANKS = "-n -np --n --np -c -N --ntasks --nodes -ppn --ppn --npernode"
local JOBS = "-j --jobs"

---Programs that start copies of the one that follows their options, each with the options that say
---how many.
local LAUNCHERS = {
  mpirun = RANKS,
  mpiexec = RANKS,
  orterun = RANKS,
  prterun = RANKS,
  oshrun = RANKS,
  cafrun = RANKS,
  horovodrun = RANKS,
  ibrun = RANKS,
  srun = "-n --ntasks -N --nodes --ntasks-per-node",
  aprun = "-n",
  jsrun = "-n --nrs -p --np",
  charmrun = "+p",
  torchrun = "--nproc_per_node --nproc-per-node",
  xargs = "-P --max-procs",
  parallel = "-j --jobs -P --max-procs",
  julia = "-p --procs",
}

---Programs that run jobs, and whose options may stand anywhere.
local BUILD_TOOLS = {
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
}

-- After one of these, any later word may be the program that it runs.
local WRAPPERS = text.set [[
  env time timeout nice ionice taskset numactl chrt stdbuf nohup setpriv sudo exec command do then
  else ssh salloc perf conda poetry uv]]

local TAKES_TWO_VALUES = text.set "--mca -mca --gmca -genv -env"

local COUNT_VARIABLES =
  { "MAKEFLAGS", "CMAKE_BUILD_PARALLEL_LEVEL", "CTEST_PARALLEL_LEVEL", "SLURM_NTASKS" }

---The words of each simple command, since any word may be a line for a shell.
---@param words string[]
---@return string[][]
local function simple_commands(words)
  local line = table.concat(words, " "):gsub("%${PARLAB_P}", "{p}"):gsub("%$PARLAB_P", "{p}")
  line = line:gsub("%$%(%b()%)", function(arithmetic)
    return arithmetic:match("{p}") or "1"
  end)
  line = line:gsub("%f[%w]%l*sh %-%l*c ", ";") -- a shell's line starts a new command
  local commands = {}
  for simple in line:gsub("\\\n", " "):gmatch("[^;|&\n]+") do
    table.insert(commands, text.words(simple, "[^%s'\"`()]+"))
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

---A relative path is the user's own program, whatever its name.
---@param token string
---@return string name
local function program_name(token)
  local name = token:match("^/.-([^/]*)$") or token
  return name:match("^(mpi%l+)%.%l+$") or name -- as in mpiexec.hydra
end

---Whether the tool at `first` is given p as its count.
---@param tokens string[]
---@param first integer
---@return boolean
local function is_given_p(tokens, first)
  local name = program_name(tokens[first])
  local options = LAUNCHERS[name] or BUILD_TOOLS[name]
  for i = first + 1, #tokens do
    local value = option_value(options, tokens, i)
    if value and value:find("{p}", 1, true) then
      return true
    end
    local is_value = tokens[i - 1]:find("^%-[^=]*$") or TAKES_TWO_VALUES[tokens[i - 2]]
    local is_program = not (tokens[i]:find("^[-+]") or is_value)
    local fixes_count = value and (tokens[i] == "-n" or tokens[i] == "-np")
    if LAUNCHERS[name] and (is_program or fixes_count) or name == "cargo" and tokens[i] == "--" then
      return false
    end
  end
  return false
end

---@param tokens string[]
---@return boolean
local function starts_p_processes(tokens)
  local is_wrapped = false
  for i, token in ipairs(tokens) do
    local name = program_name(token)
    if (LAUNCHERS[name] or BUILD_TOOLS[name]) and is_given_p(tokens, i) then
      return true
    end
    local is_python_module = name:find("^python") and tokens[i + 1] == "-m"
    if LAUNCHERS[name] or WRAPPERS[name] or is_python_module then
      is_wrapped = true
    elseif token:find("^%.%.?/") and not (tokens[i - 1] or ""):find("^%-%-") then
      return false -- the rest are the arguments of the user's program
    elseif not (is_wrapped or token:find("^[%w_]+=")) then
      return false
    end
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
