-- Reading users' files, with messages that are safe to show.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local LARGEST_FILE = 256 << 20

local files = {}

---@param file file*
---@return string
local function read_within_limit(file)
  local pieces, size, start = {}, 0, file:seek("cur")
  local known_size = start and (file:seek("end") or start) - start or 0
  file:seek("set", start or 0)
  repeat
    local piece, problem = file:read(1 << 20)
    pieces[#pieces + 1], size = piece, size + #(piece or "")
    if problem then
      errors.fail("%s", problem)
    elseif math.max(size, known_size) > LARGEST_FILE then
      errors.fail("it is larger than %d MiB, which is the limit", LARGEST_FILE >> 20)
    end
  until not piece
  return table.concat(pieces)
end

---All of an open file, within the limit.
---@param file file*
---@param label string for messages
---@return string? bytes
---@return string? message
function files.read_all(file, label)
  return errors.attempt(label, read_within_limit, file)
end

---A host may have withheld `io`.
---@param path string
---@return file*? file
---@return string? message
function files.open(path)
  if not (io and io.open) then
    return nil, text.printable(path) .. ": this Lua has no io library"
  end
  local file, message = io.open(path, "rb")
  return file, message and text.printable(message)
end

---@param path string
---@return string? bytes
---@return string? message
function files.read(path)
  local file <close>, message = files.open(path)
  if not file then
    return nil, message
  end
  return files.read_all(file, path)
end

return files
