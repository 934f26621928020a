-- Reads the LuaLS doc comments of one source file, without running it.

---A parameter, a result or a field.
---@class parlab.DocValue
---@field name string ends in "?" if it is optional; empty for a result without a name
---@field type string
---@field about string

---@class parlab.Doc
---@field prose string paragraphs, one on each line
---@field example? string
---@field params parlab.DocValue[]
---@field returns parlab.DocValue[]
---@field class? string the class that it declares
---@field line? integer of the declaration below it
---@field owner? string the table that the declared name is in
---@field key? string the declared name in that table

---A class or an alias.
---@class parlab.DocType
---@field name string
---@field prose string
---@field parents string[]
---@field fields parlab.DocValue[]
---@field type? string what an alias stands for

---@class parlab.DocFile
---@field members parlab.Doc[] of what is declared in a table
---@field tables table<string, parlab.Doc> by the name that each has in the code
---@field types parlab.DocType[]

local DEPTH = { ["("] = 1, ["{"] = 1, ["<"] = 1, [")"] = -1, ["}"] = -1, [">"] = -1 }

---A type ends at the first space that is outside its brackets and not beside a ":", "," or "|".
---@param words string
---@return string type
---@return string rest
local function split_type(words)
  local depth = 0
  for at = 1, #words do
    local character = words:sub(at, at)
    depth = depth + (DEPTH[character] or 0)
    local joins = words:find("^[:,|] ", at - 1) or words:find("^ |", at)
    if character == " " and depth == 0 and not joins then
      return words:sub(1, at - 1), words:sub(at + 1)
    end
  end
  return words, ""
end

---@param words string "NAME TYPE ABOUT"
---@return parlab.DocValue
local function named_value(words)
  local name, rest = words:match("^(%S*) *(.*)")
  local type, about = split_type(rest)
  return { name = name, type = type, about = (about:gsub("^# *", "")) }
end

---@param words string "TYPE NAME ABOUT", or "TYPE # ABOUT"
---@return parlab.DocValue
local function result_value(words)
  local type, rest = split_type(words)
  local name, about = rest:match("^([%w_.]*) *#? *(.*)")
  return { name = name, type = type, about = about }
end

---@param words string
---@return string prose
---@return string? example
local function split_example(words)
  local prose, example = words:match("^(.-)```lua\n(.-)\n```%s*$")
  local paragraphs = {}
  for paragraph in ((prose or words) .. "\n\n"):gmatch("(%S.-)\n\n") do
    paragraphs[#paragraphs + 1] = paragraph:gsub("%s+", " "):gsub(" $", "")
  end
  return table.concat(paragraphs, "\n"), example
end

---@param lines string[] of one comment, without their dashes
---@param types parlab.DocType[] gets those that the comment declares
---@return parlab.Doc
local function read_comment(lines, types)
  local opening, tags = {}, {}
  for _, line in ipairs(lines) do
    if line:find("^@") then
      tags[#tags + 1] = line
    elseif tags[1] then
      tags[#tags] = tags[#tags] .. " " .. (line:find("^|") and line:gsub(" #.*", "") or line)
    else
      opening[#opening + 1] = line
    end
  end
  local doc = { params = {}, returns = {} }
  doc.prose, doc.example = split_example(table.concat(opening, "\n"))
  for _, line in ipairs(tags) do
    local tag, words = line:match("^@(%S*) *(.*)")
    if tag == "param" then
      table.insert(doc.params, named_value(words))
    elseif tag == "return" then
      table.insert(doc.returns, result_value(words))
    elseif tag == "field" and doc.class and not words:find("%f[%w]private[ :]") then
      table.insert(types[#types].fields, named_value(words))
    elseif tag == "class" or tag == "alias" then
      local name, rest = words:match("^([%w_.]*)[:| ]*(.*)")
      local declared = { name = name, prose = doc.prose, parents = {}, fields = {} }
      if tag == "class" then
        doc.class = name
        for parent in rest:gmatch("parlab%.[%w_.]+") do
          table.insert(declared.parents, parent)
        end
      else
        local type, about = split_type(rest)
        declared.type = type:gsub(" ?| ?", "|")
        if about ~= "" then
          declared.prose = about
        end
      end
      types[#types + 1] = declared
    end
  end
  return doc
end

---@param source string
---@return parlab.DocFile
return function(source)
  local file, comment, number = { members = {}, tables = {}, types = {} }, {}, 0
  for line in (source .. "\n"):gmatch("(.-)\n") do
    number = number + 1
    if line:find("^%-%-%-") then
      comment[#comment + 1] = line:sub(4)
    elseif comment[1] then
      local doc = read_comment(comment, file.types)
      local variable = line:match("^local ([%w_]+) =") or line:match("^([%w_.]+) =")
      local name = variable or line:match("^function ([%w_.:]+)") or ""
      doc.line = number
      doc.owner, doc.key = name:match("^(.+)[.:]([%w_]+)$")
      if doc.owner then
        table.insert(file.members, doc)
      end
      if variable then
        file.tables[variable] = doc
      end
      comment = {}
    end
  end
  return file
end
