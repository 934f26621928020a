-- Files that describe a build to a tool. Only that tool knows the graph, so they are refused with
-- the command that gets it.
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local text = require "parlab.base.text"

local recipes = { options = {} }

local MAKE_NAMES, MAKE_EXTENSIONS = text.set "makefile gnumakefile", text.set "mk mak make"
local HEAD = 1 << 14

---@param input parlab.Input
---@return boolean
local function is_snakefile(input)
  return ("\n" .. input:head(HEAD)):find("\nrule [%w_]+:[ \t]*\n") ~= nil
end

---By its name, by a rule with a recipe, or by having nothing but rules and variables.
---@param input parlab.Input
---@return boolean
local function is_makefile(input)
  local name = (input.path or ""):match("[^/]*$"):lower()
  if MAKE_NAMES[name] or MAKE_EXTENSIONS[text.extension(name)] then
    return true
  end
  local rules, others, follows_rule = 0, 0, false
  for _, line in text.lines(input:head(HEAD)) do
    if follows_rule and line:find("^\t[^\t]+$") then
      return true
    end
    follows_rule = line:find("^[^%s#:,;|][^\t:,;|]*:%f[%s\0][^\t,]*$") ~= nil
    if follows_rule then
      rules = rules + 1
    elseif line:find("^[^#]") and not line:find("^[%w_]+%s*[:+?]?=") then
      others = others + 1
    end
  end
  return rules > 0 and others == 0
end

---So that a folder gets the same answer as its Makefile.
---@param folder string
---@return string? path
function recipes.find_makefile(folder)
  local path = folder:gsub("/?$", "/Makefile", 1)
  local file <close> = folder ~= "" and files.open(path) or nil
  return file and path
end

---@type parlab.Recogniser
function recipes.recognises(input)
  return is_snakefile(input) or is_makefile(input)
end

---@type parlab.GraphReader
function recipes.read(input)
  if is_snakefile(input) then
    return errors.fail("it is a Snakefile: give the output of `snakemake --dag`")
  end
  return errors.fail("it is a Makefile, which has no times: record it with `parlab build -- make`")
end

return recipes
