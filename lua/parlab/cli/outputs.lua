-- Checks a command's outputs before it does any work: each can be written, and none is an input
-- or another output, by whatever path or link.
local console = require "parlab.cli.console"
local core = require "parlab.core"

local outputs = {}

---@class parlab.NamedFile
---@field file string|file* a path, or a standard stream
---@field name string what a message calls it

---@param path string "-" for standard input
---@return parlab.NamedFile
function outputs.input(path)
  if path == "-" then
    return { file = io.stdin, name = "standard input" }
  end
  return { file = path, name = "the input " .. path }
end

---Adds the files that these options name.
---@param list parlab.NamedFile[]
---@param arguments table
---@param options string[]
---@return parlab.NamedFile[] list
function outputs.add_options(list, arguments, options)
  for _, option in ipairs(options) do
    local given = arguments[option]
    for _, path in ipairs(type(given) == "table" and given or { given }) do
      table.insert(list, { file = path, name = ("--%s %s"):format(option, path) })
    end
  end
  return list
end

---@param inputs parlab.NamedFile[]
---@param written parlab.NamedFile[]
function outputs.check_distinct(inputs, written)
  local names = {}
  ---@param named parlab.NamedFile
  ---@return string? name of an earlier one that is the same file
  local function add(named)
    local identity = core.text.file_identity(named.file)
    if identity and names[identity] then
      return names[identity]
    elseif identity then
      names[identity] = named.name
    end
  end
  for _, input in ipairs(inputs) do
    add(input)
  end
  add { file = io.stdout, name = "standard output" }
  add { file = io.stderr, name = "standard error" }
  for _, output in ipairs(written) do
    local other = add(output)
    if other then
      console.misuse(("%s is the same file as %s: choose another name"):format(output.name, other))
    end
  end
end

---@param inputs parlab.NamedFile[]
---@param written parlab.NamedFile[] besides standard output
function outputs.check(inputs, written)
  outputs.check_distinct(inputs, written)
  if not core.text.is_open_for_writing(io.stdout) then
    console.fail("cannot write the output: standard output is closed")
  end
  local _ <close> = core.text.hold_write_signals()
  for _, output in ipairs(written) do
    console.check(core.text.check_writable(output.file --[[@as string]]))
  end
end

return outputs
