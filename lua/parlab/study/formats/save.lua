-- study:save: writes a study, atomically, in the format that the file's name asks for.
local core = require "parlab.core"
local export = require "parlab.study.formats.export"
local native = require "parlab.study.formats.native"
local text = require "parlab.base.text"

local check = core.check

---@class parlab.SaveOptions
---@field format? "json"|"csv"|"markdown"|"extrap" default: by the file's extension

local WRITERS =
  { json = native.write, csv = export.csv, markdown = export.markdown, extrap = export.extrap }
local EXTENSIONS = { json = "json", csv = "csv", md = "markdown", txt = "extrap" }

local save = {}

---@param fn string the function to blame
---@param path string
---@param options? parlab.SaveOptions
---@return string
function save.format(fn, path, options)
  local format = check.options(fn, options, { "format" }).format
    or EXTENSIONS[text.extension(check.string(fn, "path", path))]
    or check.expected(fn, "path", path, "a name that ends in .json, .csv, .md or .txt")
  return check.choice(fn, "format", format, { "json", "csv", "markdown", "extrap" })
end

---@param study parlab.Study
---@param path string
---@param options? parlab.SaveOptions
---@return true? saved
---@return string? message
function save.write(study, path, options)
  local fn = "study:save"
  check.string(fn, "path", path)
  local contents, problem = WRITERS[save.format(fn, path, options)](study)
  if not contents then
    return nil, ("cannot write %s: %s"):format(text.printable(path), problem)
  end
  return core.text.write_file(path, contents)
end

return save
