-- Reading users' files as bytes and as text, with messages that are safe to show.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local LARGEST_FILE = 256 << 20
local NO_SUCH_FILE = 2

local files = {}

---@param file file*
---@return string
local function read_within_limit(file)
  local pieces, size, start = {}, 0, file:seek("cur")
  local known_size = start and (file:seek("end") or start) - start or 0
  file:seek("set", start or 0)
  repeat
    local piece, problem = file:read(1 << 20)
    table.insert(pieces, piece)
    size = size + #(piece or "")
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

---False also for a file that is there, but cannot be read.
---@param path string
---@return boolean
function files.is_absent(path)
  local file <close>, _, code = io.open(path)
  return not file and code == NO_SUCH_FILE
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

local NOT_TEXT = {
  ["PK\3\4"] = "a spreadsheet or a zip archive: save the sheet as CSV",
  ["\xD0\xCF\x11\xE0"] = "a spreadsheet: save the sheet as CSV",
  ["\x1F\x8B"] = "compressed with gzip: unpack it first",
  ["\xFD7zXZ"] = "compressed with xz: unpack it first",
  ["\xFF\xFE\0\0"] = "UTF-32: save it as UTF-8",
  ["\0\0\xFE\xFF"] = "UTF-32: save it as UTF-8",
}

---@param bytes string
---@return string
local function to_utf8(bytes)
  local is_little = bytes:find("^\xFF\xFE") or bytes:find("^[^\0]\0[^\0]\0")
  local is_big = bytes:find("^\xFE\xFF") or bytes:find("^\0[^\0]\0[^\0]")
  if is_little or is_big then
    if #bytes % 2 == 1 then
      errors.fail("it is UTF-16, but ends in the middle of a character")
    end
    return errors.must(core.text.to_utf8(bytes, is_little and "UTF-16LE" or "UTF-16BE", 2))
  elseif utf8.len(bytes) or bytes:find("\0", 1, true) then
    return bytes
  end
  return errors.must(core.text.to_utf8(bytes, "CP1252", 1))
end

-- Each is a plain text to look for first, which is fast, then a pattern and what it becomes.
local CLEANING = {
  { "\r", "\r\r?\n", "\n" },
  { "\r", "\r", "\n" },
  { "\xEF\xBB\xBF", "\xEF\xBB\xBF", "" }, -- byte-order marks, also where files were joined
  { "\26", "\26", "" },
  { "\27[", "\27%[[%d;]*m", "" }, -- a terminal's colours
}

---Bytes as UTF-8 with "\n" line ends.
---@param bytes string
---@return string
function files.decode(bytes)
  for start, what in pairs(NOT_TEXT) do
    if bytes:sub(1, #start) == start then
      errors.fail("it is %s", what)
    end
  end
  local content = to_utf8(bytes)
  if content:find("\0", 1, true) then
    errors.fail("it is not text: it has NUL bytes")
  end
  for _, step in ipairs(CLEANING) do
    if content:find(step[1], 1, true) then
      content = content:gsub(step[2], step[3])
    end
  end
  return content
end

---The paths of all the files in a folder and its folders, relative to it and in order.
---@param folder string
---@return string[]? paths nil if it is no folder
function files.below(folder)
  local paths, folders = core.text.list_folder(folder)
  if not paths then
    return nil
  end
  for _, name in ipairs(folders) do
    for _, path in ipairs(files.below(folder .. "/" .. name) or {}) do
      table.insert(paths, name .. "/" .. path)
    end
  end
  table.sort(paths)
  return paths
end

return files
