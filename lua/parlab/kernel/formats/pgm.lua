-- Netpbm's grey images, binary (P5) and plain (P2).
local arrays = require("parlab.core").arrays
local check = require("parlab.core").check
local errors = require "parlab.base.errors"

local pgm = { name = "pgm", extensions = { ".pgm" } }

local PIXELS_AT_ONCE = 4096

---@param bytes string
---@param at integer
---@return integer after the blanks and comments
local function skip_blanks(bytes, at)
  at = bytes:match("^%s*()", at)
  while bytes:byte(at) == 35 do
    at = bytes:match("^[^\r\n]*%s*()", at)
  end
  return at
end

---@param bytes string
---@param at integer
---@param what string
---@return integer
---@return integer after
local function read_number(bytes, at, what)
  local digits, after = bytes:match("^(%d+)()%f[%s#\0]", skip_blanks(bytes, at))
  if not digits or #digits > 9 then
    errors.fail("%s is missing, or is no whole number of up to 9 digits", what)
  end
  return tonumber(digits, 10), after
end

---@type parlab.Recogniser
function pgm.recognises(input)
  return input.bytes:find("^P[25][%s#]") ~= nil
end

---@param input parlab.Input
---@return parlab.Array image of u8; of i32 if its white is above 255
function pgm.read(input)
  local bytes = input.bytes
  local cols, rows, white, at
  cols, at = read_number(bytes, 3, "the width")
  rows, at = read_number(bytes, at, "the height")
  white, at = read_number(bytes, at, "the value of white")
  local is_plain, size = bytes:sub(2, 2) == "2", white > 255 and 2 or 1
  if white < 1 or white > 65535 then
    errors.fail("the value of white must be from 1 to 65535, got %d", white)
  elseif #bytes - at < rows * cols * (is_plain and 1 or size) then
    errors.fail("it ends before its %d x %d pixels do", cols, rows)
  end
  local image = arrays.zeros({ rows, cols }, size == 1 and "u8" or "i32")
  if not is_plain then
    -- One blank ends the header. CR LF counts as one if the pixels still fit after it.
    at = at + (bytes:find("^\r\n", at) and #bytes - at > #image * size and 2 or 1)
  end
  if not is_plain and white == 255 then
    arrays.set_bytes(image, bytes, at)
    at = at + #image
  else
    for i = 1, #image do
      local value
      if is_plain then
        value, at = read_number(bytes, at, "a pixel")
      else
        value, at = (">I" .. size):unpack(bytes, at)
      end
      image[i] = value <= white and value
        or errors.fail("pixel %d is %d, above white at %d", i, value, white)
    end
  end
  if (is_plain and skip_blanks(bytes, at) or bytes:match("^%s*()", at)) <= #bytes then
    errors.fail("it has more than its %d x %d pixels", cols, rows)
  end
  return image
end

---@param image parlab.Array
---@param fn string
---@return integer
local function find_white(image, fn)
  local largest, whole = 0, true
  for i, value in pairs(image) do
    if not (value >= -0.5 and value < 65535.5) then -- luacheck: ignore 581 (it must refuse NaN)
      check.fail(fn, ("element %d is no grey level from 0 to 65535"):format(i))
    end
    largest, whole = math.max(largest, value), whole and value % 1 == 0
  end
  if largest <= 1 and not whole then
    check.fail(fn, "values from 0 to 1 would all be black: scale them to grey levels up to 255")
  end
  return largest >= 255.5 and 65535 or 255
end

---Values are rounded to grey levels, which must then lie from 0 to 65535.
---@param image parlab.Array
---@param fn string
---@return string
function pgm.write(image, fn)
  local shape = image.shape
  if type(shape) ~= "table" or #image == 0 then
    check.fail(fn, "an image must be a matrix that is not empty")
  end
  local white = image.dtype == "u8" and 255 or find_white(image, fn)
  local header = ("P5\n%d %d\n%d\n"):format(shape[2], shape[1], white)
  if image.dtype == "u8" then
    return header .. image:tostring()
  end
  local pieces = { header }
  for first = 1, #image, PIXELS_AT_ONCE do
    local levels = {}
    for i = first, math.min(#image, first + PIXELS_AT_ONCE - 1) do
      levels[#levels + 1] = math.floor(image[i] + 0.5)
    end
    pieces[#pieces + 1] = (white == 255 and "B" or ">I2"):rep(#levels):pack(table.unpack(levels))
  end
  return table.concat(pieces)
end

return pgm
