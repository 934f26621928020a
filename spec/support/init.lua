-- What the specs share: scratch files, child processes and a few assertions.
local assert = require "luassert"

local support = {}

support.build = os.getenv("PARLAB_BUILD") or "build"

--- The interpreter under test. Shell commands know it as $LUA, and its package as $LUA_PACKAGE.
support.LUA = require("parlab.core").interpreter
local VARIABLES = ("LUA=%s LUA_PACKAGE=lua%s"):format(support.LUA, _VERSION:sub(5))

--- The end of the names of its variables, as in LUA_PATH_5_4.
support.LUA_SUFFIX = _VERSION:sub(4):gsub("%D", "_")

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function support.write(path, contents)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(contents))
  return path
end

function support.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

--- Runs a shell command under a time-out. Returns { out, err, code }.
function support.shell(command, seconds)
  local errors = os.tmpname()
  local line = "%s timeout %d sh -c %s 2>%s </dev/null"
  local pipe =
    assert(io.popen(line:format(VARIABLES, seconds or 300, support.quote(command), errors)))
  local out = pipe:read("a")
  local _, how, code = pipe:close()
  local err = support.read(errors)
  os.remove(errors)
  return { out = out, err = err, code = how == "exit" and code or 128 + code }
end

local function command_line(program, words)
  local line = { program }
  for _, word in ipairs(words) do
    line[#line + 1] = support.quote(word)
  end
  return table.concat(line, " ")
end

--- The shell command that runs `parlab` with these arguments.
function support.parlab_command(...)
  return command_line(support.quote(support.build .. "/bin/parlab"), { ... })
end

function support.parlab(...)
  return support.shell(support.parlab_command(...))
end

--- Runs Lua code in a new interpreter that has `pl`; `prefix` goes before it in the shell.
function support.lua(code, prefix)
  local script = "local pl = require 'parlab'\n" .. code
  return support.shell((prefix or "") .. " " .. command_line(support.LUA, { "-e", script }))
end

--- The output of a run that must have succeeded without a word on its standard error.
function support.output(run)
  assert.same({ "", 0 }, { run.err, run.code })
  return run.out
end

--- Asserts that a run has failed with this status and a plain message that has `part`.
function support.fails(code, part, run)
  support.contains(part, run.err)
  assert.equal(code, run.code, run.err)
  assert.not_matches("traceback", run.err)
end

--- An empty folder that is removed with the variable: `local dir <close> = support.folder()`.
--- `dir "name"` is a path in it, and `dir("name", contents)` also writes that file.
function support.folder()
  local path = os.tmpname()
  os.remove(path)
  assert(require("lfs").mkdir(path))
  return setmetatable({ path = path }, {
    __call = function(_, name, contents)
      return contents and support.write(path .. "/" .. name, contents) or path .. "/" .. name
    end,
    __close = function()
      os.execute("rm -rf " .. support.quote(path))
    end,
  })
end

--- The path of a file of public data, or nil where that folder is absent: the spec is then pending.
function support.data(name)
  local path = (os.getenv("PARLAB_DATA") or "../shared/data") .. "/" .. name
  return require("lfs").attributes(path) and path
end

--- The study of a function from p to a time, or to a list of runs.
function support.study_of(law, counts, scaling)
  local times = {}
  for i, p in ipairs(counts) do
    times[i] = law(p)
  end
  return require("parlab").study { p = counts, time = times, scaling = scaling }
end

--- Asserts that `actual` is within a relative `tolerance` (default 1e-9) of `expected`.
function support.close(expected, actual, tolerance)
  assert.near(expected, actual, (tolerance or 1e-9) * math.abs(expected))
end

function support.contains(part, whole)
  assert.matches(part, whole, 1, true)
end

--- The error that calling `f` with the remaining arguments must raise.
function support.error_of(f, ...)
  local succeeded, problem = pcall(f, ...)
  assert.is_false(succeeded, "expected an error")
  return problem
end

--- Asserts that it raises a message that has `part`.
function support.refuses(part, f, ...)
  support.contains(part, support.error_of(f, ...))
end

--- Asserts that it raises exactly `message`.
function support.raises(message, f, ...)
  local succeeded, problem = pcall(f, ...)
  assert.is_false(succeeded, "expected the error: " .. message)
  assert.equal(message, problem)
end

--- Runs Lua code in a new interpreter whose locale writes numbers with a decimal comma.
function support.lua_with_decimal_comma(code)
  local locales = support.build .. "/locales"
  local build = "env -u LD_PRELOAD localedef -i de_DE -f UTF-8 ./de_DE.UTF-8"
  -- Other spec files may be at it too.
  local line = "mkdir -p %s && cd %s && flock . sh -c '[ -d de_DE.UTF-8 ] || %s'"
  local made = support.shell(line:format(support.quote(locales), support.quote(locales), build))
  assert.equal(0, made.code, made.err)
  return support.lua(
    "assert(os.setlocale('de_DE.UTF-8') and tostring(0.5) == '0,5')\n" .. code,
    "LOCPATH=" .. support.quote(locales)
  )
end

return support
