-- From the bytes of a file to UTF-8 with "\n" line ends.
local core = require "parlab.core"
local errors = require "parlab.base.errors"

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

---@param bytes string
---@return string
return function(bytes)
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
    content = content:find(step[1], 1, true) and content:gsub(step[2], step[3]) or content
  end
  return content
end
