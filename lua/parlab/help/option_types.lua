-- The LuaLS classes of the option schemas. `make reference` writes them to meta/options.lua, from
-- where editors, pl.help and the reference have them.
local options = require "parlab.base.options"
local text = require "parlab.base.text"

local WIDTH = 100

---@param option parlab.Option
---@return string
local function declare(option)
  local help = option[3]:gsub("@([%l_]+)", "`%1`")
  if option.default ~= nil then
    help = ("%s; default: %s"):format(help, text.scalar(option.default))
  end
  local lines = { ("---@field %s? %s"):format(option[1], options.type_of(option).annotation) }
  for _, word in ipairs(text.words(help)) do
    if #lines[#lines] + 1 + #word > WIDTH then
      table.insert(lines, "---" .. word)
    else
      lines[#lines] = lines[#lines] .. " " .. word
    end
  end
  return table.concat(lines, "\n")
end

---@param modules string the names of those that declare schemas, with blanks between them
---@return string source
return function(modules)
  for _, name in ipairs(text.words(modules)) do
    require(name)
  end
  local classes = {}
  for class, schema in pairs(options.SCHEMAS) do
    local lines = { "---@class " .. class }
    for _, option in ipairs(schema.list) do
      table.insert(lines, declare(option))
    end
    table.insert(classes, table.concat(lines, "\n") .. "\n")
  end
  table.sort(classes)
  return "---@meta\n-- Written by `make reference` from the schemas of options. Change those.\n\n"
    .. table.concat(classes, "\n")
end
