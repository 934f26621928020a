-- pl.load_array and array:save.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local formats = require "parlab.base.formats"

local check = core.check

local array_files = {}

local FORMATS = formats.registry {
  require "parlab.kernel.formats.npy",
  (require "parlab.kernel.formats.pgm"),
}

-- An array's file may be of any size, so it is recognised by so many bytes before the rest is read.
local START = 6

---@param file file*
---@return parlab.Array
local function read(file)
  local start, problem = file:read(START)
  local format = start and FORMATS:reader(formats.input(start))
    or errors.fail("%s", problem or "it is neither a NumPy .npy file nor a PGM image")
  local size = file:seek("end") -- a pipe has none
  if size then
    file:seek("set", #start)
    -- The bytes are held twice while they are read, and then the array is made.
    local fits, shortage = core.machine.admit(3 * size, "the file")
    if not fits then
      errors.fail("%s", shortage)
    end
  end
  local rest, failure = file:read("a")
  return format.read(formats.input(start .. (rest or errors.fail("%s", failure))))
end

---@param path string
---@return parlab.Array?
---@return string? message
function array_files.load(path)
  local file <close>, message = files.open(check.string("pl.load_array", "path", path))
  if not file then
    return nil, message
  end
  return errors.attempt(path, read, file)
end

---@param array parlab.Array
---@param path string
---@return true? saved
---@return string? message
function array_files.save(array, path)
  if getmetatable(array) ~= "parlab.array" then
    check.fail("array:save", "call it on an array, with a colon")
  end
  return FORMATS:save("array:save", array, path)
end

return array_files
