-- pl.load_array and array:save.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local npy = require "parlab.kernel.formats.npy"
local pgm = require "parlab.kernel.formats.pgm"
local text = require "parlab.base.text"

local check = core.check

local array_files = {}

---@param file file*
---@return parlab.Array
local function read(file)
  local start, problem = file:read(#npy.MAGIC)
  local format = start == npy.MAGIC and npy or start and start:find("^P[25][%s#]") and pgm
  if not format then
    errors.fail("%s", problem or "it is neither a NumPy .npy file nor a PGM image")
  end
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
  return format.read(start .. (rest or errors.fail("%s", failure)))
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
  local fn = "array:save"
  local extension = text.extension(check.string(fn, "path", path))
  local format = ({ npy = npy, pgm = pgm })[extension]
    or check.expected(fn, "path", path, "a name that ends in .npy or .pgm")
  local bytes, complaint = format.write(array)
  return core.text.write_file(path, bytes or check.fail(fn, tostring(complaint)))
end

return array_files
