-- The kernels as C describes them (csrc/kernels/backend.h), and their options on each back end.
-- None of this loads a back end.
local core = require "parlab.core"
local options = require "parlab.base.options"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check, trials = core.check, core.trials

---@alias parlab.Backend "threads"|"opencl"|"mpi"

local kernel = {}

kernel.DTYPES = { "f64", "f32", "i64", "i32", "u8" }

local descriptions = {} ---@type parlab.KernelDescription[]

---@param description parlab.KernelDescription of a host's kernel that has `args`
local function add_parameters(description)
  local read = require "parlab.kernel.host_args"(description.args)
  require("parlab.kernel.compiled.signature").describe(read, description)
  for _, parameter in ipairs(read.parameters) do
    if parameter.rank > description.rank then -- nothing tells how an iteration's work grows
      description.work_exponent = 0
    end
  end
end

---@param backend? parlab.Backend default: threads, which have them all
---@return parlab.KernelDescription[]
function kernel.list(backend)
  repeat -- a host may add kernels at any time
    local added = trials.describe(#descriptions + 1)
    if added and added.args then
      add_parameters(added)
    end
    descriptions[#descriptions + 1] = added
  until not added
  return tables.filter(descriptions, function(description)
    return description.options[backend or "threads"]
  end)
end

---@param value any
---@return boolean whether it is from pl.kernel
function kernel.is_compiled(value)
  return type(value) == "table" and require("parlab.kernel.compiled").is(value)
end

---@param fn string
---@param name any
---@return parlab.KernelDescription
local function describe(fn, name)
  if kernel.is_compiled(name) then
    return require("parlab.kernel.compiled").describe(fn, name)
  end
  local names, by_name = {}, {}
  for i, description in ipairs(kernel.list()) do
    names[i], by_name[description.name] = description.name, description
  end
  local description = by_name[check.choice(fn, "kernel", name, names)]
  -- A study changes the description of a kernel with parameters, to suit its `args`.
  return description.parameters and tables.update({}, description) or description
end

---@param fn string
---@param name any or a kernel from pl.kernel
---@param backend? parlab.Backend that must have it
---@return parlab.KernelDescription
function kernel.find(fn, name, backend)
  local description = describe(fn, name)
  if backend and not description.options[backend] then
    local others = text.list(tables.pluck(kernel.list(backend), "name"))
    local template = "the back end %s has no kernel %s, only %s"
    check.fail(fn, template:format(backend, description.name, others))
  end
  return description
end

-- A study sets these itself for each call.
local SET_BY_STUDIES = { p = true, backend = true, out = true, profile = true, tune = true }

-- They have no checks: kernels may share an option's name, and differ in its range.
local TYPES = {
  flag = options.TYPES.flag,
  integer = { annotation = "integer", argument = "N", syntax = "number" },
  number = { annotation = "number", argument = "N", syntax = "number" },
  fraction = { annotation = "number", argument = "F", syntax = "fraction" },
  name = { annotation = "string", argument = "NAME" },
  any = { annotation = "number|string", argument = "VALUE", syntax = "number_or_name" },
}

---The options that a study may pass to some kernel on these back ends, for a schema.
---@param ... parlab.Backend
---@return parlab.Option[]
function kernel.study_options(...)
  local list, by_name = {}, {}
  for _, backend in ipairs { ... } do
    for _, description in ipairs(kernel.list(backend)) do
      -- The further options of a kernel with parameters are in COMPILED_OPTIONS.
      for _, option in ipairs(description.parameters and {} or description.options[backend]) do
        local known, help = by_name[option.name], option.help
        if option.choices then
          help = ("%s: %s"):format(help, text.list(option.choices, "or"))
        end
        if not known and not SET_BY_STUDIES[option.name] then
          by_name[option.name] = { option.name, TYPES[option.type] or TYPES.name, help }
          by_name[option.name].values = option.choices
          table.insert(list, by_name[option.name])
        elseif known and not known[3]:find(help, 1, true) then
          known[3] = ("%s, or %s"):format(known[3], help)
          known[2] = known[2] == (TYPES[option.type] or TYPES.name) and known[2] or TYPES.any
        end
      end
    end
  end
  return list
end

---Those that only a kernel from pl.kernel has. The command cannot name one, so they are no flags.
---@type parlab.Option[]
kernel.COMPILED_OPTIONS = {
  { "margin", TYPES.integer, "for a pl.kernel: the elements to leave out", argument = false },
  {
    "range",
    { annotation = "integer|table|fun(n: integer, params: table): integer|table" },
    "for a pl.kernel: what its indices run over",
    argument = false,
  },
  { "check", TYPES.flag, "for a pl.kernel: check every subscript, or none", argument = false },
}

local STUDY_OPTIONS =
  tables.join(kernel.study_options("threads", "opencl", "mpi"), kernel.COMPILED_OPTIONS)

local PLACES = { threads = "", opencl = " on a device", mpi = "" }

---Of a study's options, those that each call of the kernel gets. They are checked as a call checks
---them, and one that belongs to another kernel or back end is refused.
---@param fn string
---@param description parlab.KernelDescription
---@param backend parlab.Backend
---@param given table
---@param handled? table<string, true> options that the study gives a meaning of its own
---@return table settings without defaults
function kernel.settings(fn, description, backend, given, handled)
  local supported, settings = {}, {}
  for _, option in ipairs(description.options[backend]) do
    supported[option.name] = option
  end
  for _, option in ipairs(STUDY_OPTIONS) do
    local name = option[1]
    if given[name] ~= nil and not (handled and handled[name]) then
      if not supported[name] then
        local message = "the kernel %s has no option %s%s"
        check.fail(fn, message:format(description.name, name, PLACES[backend]))
      end
      settings[name] = supported[name].check(fn, name, given[name])
    end
  end
  return settings
end

---@param fn string
---@param description parlab.KernelDescription
---@param given any
---@return parlab.Dtype? dtype of its inputs; nil if it takes no array
function kernel.dtype(fn, description, given)
  if description.inputs[1] and not description.parameters then
    return check.choice(fn, "dtype", given or description.dtype, kernel.DTYPES)
  elseif given ~= nil then
    check.fail(fn, ("the kernel %s has no option dtype"):format(description.name))
  end
end

---Typical arguments of size n. The i-th array is random with the seed i.
---@param fn string
---@param description parlab.KernelDescription
---@param n number
---@param dtype? parlab.Dtype
---@param shapes? table of the arrays, if their sides are not all n
---@return any[]
function kernel.inputs(fn, description, n, dtype, shapes)
  local inputs = { n } ---@type any[]
  for i = 1, #description.inputs do
    local shape = description.rank == 2 and { n, n } or n
    if shapes then
      shape = shapes[i] or shapes[1]
    end
    inputs[i] = trials.input(shape, dtype or description.dtype, i, fn, description.number)
  end
  return inputs
end

---@param inputs any[]
---@param call_options table
---@return any ... the arguments of a call
function kernel.arguments(inputs, call_options)
  local arguments = { table.unpack(inputs) }
  table.insert(arguments, call_options)
  return table.unpack(arguments)
end

---Checks the result of a call on `kernel.inputs`, wherever it was computed.
---@param fn string
---@param description parlab.KernelDescription
---@param inputs any[] on the host
---@param settings table the kernel's own options
---@param result number|parlab.Array
---@return true? right
---@return string? message
function kernel.verify(fn, description, inputs, settings, result)
  return trials.verify(fn, description.number, result, kernel.arguments(inputs, settings))
end

return kernel
