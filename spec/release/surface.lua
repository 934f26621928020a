-- Everything that users' programs may rely on, as one line for each thing.
local index = require "parlab.help.index"

local surface = { PATH = "spec/release/surface.txt" }

local function output_of(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read("a")
end

local function add_choices(lines, owner, type)
  for choice in (type or ""):gmatch('"[^"]*"') do
    lines[("choice %s %s"):format(owner, choice)] = true
  end
  for alias in index.classes_in(type or "") do
    for choice in (index.get().by_class[alias].type or ""):gmatch('"[^"]*"') do
      lines[("choice %s %s"):format(owner, choice)] = true
    end
  end
end

local function add_library(lines)
  for _, page in ipairs(index.get().all) do
    for position, param in ipairs(page.doc and page.doc.params or {}) do
      local name = ("%s #%d %s"):format(page.name, position, param.name:gsub("%?$", ""))
      lines["parameter " .. name] = true
      add_choices(lines, name, param.type)
      for key in param.type:gmatch("[{,] *([%w_]+)%??:") do
        lines[("option %s.%s"):format(name, key)] = true
      end
    end
    for _, field in ipairs(page.fields or {}) do
      local name = page.class .. "." .. field.name:gsub("%?$", "")
      lines["field " .. name] = true
      add_choices(lines, name, field.type)
    end
    add_choices(lines, page.name, page.type)
    lines["function " .. page.name] = page.doc and true
  end
end

local function add_command(lines)
  local parlab = ("'%s/bin/parlab' "):format(os.getenv("PARLAB_BUILD") or "build")
  for command in output_of(parlab .. "--help"):match("Commands:(.*)"):gmatch("\n   (%l+)") do
    local options = output_of(parlab .. command .. " --help")
    for names in options:gmatch("\n   (%-%-?%a[^\n]*)") do
      for flag in (" " .. names:gsub("  .*", "")):gmatch(" (%-%-?%a[%w-]*)") do
        lines[("flag parlab %s %s"):format(command, flag)] = true
      end
    end
  end
end

-- A member's position is part of the binary interface.
local function add_header(lines)
  local file <close> = assert(io.open("csrc/include/parlab.h"))
  local code = file:read("a"):gsub("/%*.-%*/", "")
  for macro, value in code:gmatch("#define (PARLAB_[%w_]+) ([^\n]*%S)") do
    lines[("C %s %s"):format(macro, value)] = macro ~= "PARLAB_VERSION" or nil
  end
  code = code:gsub("\n#[^\n]*", ""):gsub("%s+", " ")
  for kind, body, name in code:gmatch("typedef (%a+) {(.-)} ([%w_]+);") do
    local position = 0
    for member in body:gmatch(kind == "enum" and "[%w_]+" or " (.-);") do
      position = position + 1
      lines[("C %s #%d %s"):format(name, position, member)] = true
    end
  end
  for declaration in code:gmatch("([%w_][%w_ ]* %*?parlab_[%w_]+%b()) ?[{;]") do
    lines["C " .. declaration:gsub("^static inline ", "")] = true
  end
end

--- The set of today's lines.
function surface.current()
  local lines = {}
  add_library(lines)
  add_command(lines)
  add_header(lines)
  return lines
end

function surface.recorded()
  local lines = {}
  for line in io.lines(surface.PATH) do
    lines[line] = true
  end
  return lines
end

--- The sorted lines of one set that the other lacks.
function surface.without(set, other)
  local lines = {}
  for line in pairs(set) do
    lines[#lines + 1] = not other[line] and line or nil
  end
  table.sort(lines)
  return lines
end

--- Adds what is new to the record, and never takes anything out.
function surface.record()
  local lines = surface.recorded()
  for line in pairs(surface.current()) do
    lines[line] = true
  end
  local file <close> = assert(io.open(surface.PATH, "w"))
  assert(file:write(table.concat(surface.without(lines, {}), "\n"), "\n"))
end

return surface
