-- Saves what was just measured. If that fails, or showing it does, it goes to another file, which
-- a message names.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local machine_file = require "parlab.machine.format"
local native = require "parlab.study.formats.native"
local text = require "parlab.base.text"

local rescue = {}

---@class parlab.MeasuredKind
---@field name string
---@field subject string with which the message starts
---@field encode fun(measured: any): string
---@field is_whole fun(path: string): boolean whether saving to this path leaves nothing out

---@type parlab.MeasuredKind
rescue.STUDY = {
  name = "study",
  subject = "the samples are",
  encode = native.write,
  is_whole = function(path)
    return text.extension(path) == "json"
  end,
}

---@type parlab.MeasuredKind
rescue.PROFILE = {
  name = "machine",
  subject = "the profile is",
  encode = machine_file.write,
  is_whole = function()
    return true
  end,
}

---@param kind parlab.MeasuredKind
---@param measured parlab.Study|parlab.Machine
---@return string place
local function write_elsewhere(kind, measured)
  local document = kind.encode(measured)
  local stamp = os.date("%Y%m%d-%H%M%S")
  local name = ("parlab-%s-%s-%08x.json"):format(kind.name, stamp, math.random(0, 0xffffffff))
  -- Temporary folders come last, since a batch job's is often removed with the job.
  for _, folder in ipairs { ".", os.getenv("HOME") or "", os.getenv("TMPDIR") or "", "/tmp" } do
    local path = folder .. "/" .. name
    if folder ~= "" and core.text.write_file(path, document) then
      return path
    end
  end
  io.stderr:write(document, "\n")
  return "the JSON above, since no file could be written"
end

---Saves it to each path, and then calls `show`. If either fails or raises an error, it says which
---file has what was measured, and writes one if none has.
---@param kind parlab.MeasuredKind
---@param measured parlab.Study|parlab.Machine
---@param paths string[]
---@param show fun(): boolean returns whether it succeeded
---@return boolean succeeded
function rescue.deliver(kind, measured, paths, show)
  local succeeded, whole_copy = false, nil
  local _ <close> = core.text.hold_write_signals()
  -- This also runs on an error or a Ctrl-C.
  local _ <close> = setmetatable({}, {
    __close = function()
      if not succeeded then
        local place = whole_copy or write_elsewhere(kind, measured)
        console.warn(("%s in %s"):format(kind.subject, place))
      end
    end,
  })
  local all_saved = true
  for _, path in ipairs(paths) do
    if not console.warn_unless(measured:save(path)) then
      all_saved = false
    elseif kind.is_whole(path) and core.text.file_identity(path) then
      whole_copy = path
    end
  end
  succeeded = show() and all_saved
  return succeeded
end

return rescue
