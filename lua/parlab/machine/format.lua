-- The files that hold a machine's profile.
local check = require("parlab.core").check
local errors = require "parlab.base.errors"
local formats = require "parlab.base.formats"
local json = require "parlab.base.json"
local profile = require "parlab.machine.profile"
local saved = require "parlab.base.saved"

local FN = "pl.load_machine"

local machine = {}

---@param data parlab.MachineData
---@return string
function machine.write(data)
  local order = { "format", "version", table.unpack(profile.ORDER) }
  return json.encode(saved.document("machine", data), order)
end

---@type parlab.Format
local IN_STUDY = {
  recognises = function(input)
    return input:field("format") == saved.format("study")
  end,
  read = function(input)
    local study = saved.check("study", saved.only_value(input))
    return study.machine or errors.fail("it is a study that records no machine")
  end,
}

---One that is written by hand may leave out the format and the version.
---@type parlab.Format
local ALONE = {
  recognises = function(input)
    return input:is_json()
  end,
  read = function(input)
    local data = saved.only_value(input)
    if data.format ~= nil or data.version ~= nil then
      saved.check("machine", data)
      data.format, data.version = nil, nil
    end
    return data
  end,
}

local FORMATS = formats.registry { IN_STUDY, ALONE }

---@param input parlab.Input
---@return parlab.MachineData
local function parse(input)
  local format = FORMATS:reader(input) or errors.fail("it is not JSON")
  return errors.check_data(profile.check, FN, "", json.table(format.read(input), "the machine"))
end

---@param path string
---@return parlab.MachineData?
---@return string? message
function machine.read(path)
  return formats.load(check.string(FN, "path", path), nil, parse)
end

return machine
