-- SVG to PDF and PNG, by librsvg's converter.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local process = require "parlab.base.process"
local text = require "parlab.base.text"

local CONVERTER, SECONDS = "rsvg-convert", 120

-- SVG's pixel is this part of an inch.
local PIXELS_PER_INCH = 96

---A file that is removed with the variable.
---@return { path: string }
local function temporary_file()
  if not (os and os.tmpname) then
    errors.fail("this Lua has no os library")
  end
  local is_made, path = pcall(os.tmpname)
  if not is_made then
    errors.fail("cannot make a temporary file")
  end
  return setmetatable({ path = path }, {
    __close = function()
      os.remove(path)
    end,
  })
end

---@param source string
---@param format "pdf"|"png"
---@param dpi number
---@return string
local function convert(source, format, dpi)
  local input <close> = temporary_file()
  local output <close> = temporary_file()
  errors.must(core.text.write_file(input.path, source))
  local zoom = text.format("%.17g", format == "png" and dpi / PIXELS_PER_INCH or 1)
  local words = { CONVERTER, "--format", format, "--zoom", zoom, "-o", output.path, input.path }
  local outcome, message = core.process.run(words, {}, { timeout = SECONDS })
  if not outcome then
    local advice = "PDF and PNG need %s (librsvg2-bin on Debian and Ubuntu), and SVG does not: %s"
    return errors.fail(advice, CONVERTER, message)
  end
  local failure = process.failure_of(outcome, SECONDS)
  if failure then
    errors.fail("%s failed: %s", CONVERTER, text.printable_lines(failure))
  end
  return errors.must(files.read(output.path))
end

---@param source string an SVG file's contents
---@param format "pdf"|"png"
---@param dpi number of a PNG
---@return string? bytes
---@return string? message
return function(source, format, dpi)
  return errors.attempt(nil, convert, source, format, dpi)
end
