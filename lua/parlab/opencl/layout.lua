-- What the types of a kernel's parameters are made of. A driver gives only their names, so for a
-- typedef, a struct or a row of an array the compiler is asked, through a kernel that is appended
-- to the source.
local backend = require "parlab.opencl_core"
local errors = require "parlab.base.errors"
local must = errors.must

local layout = {}

local SIZE_OF = "\n\nkernel void parlab_probe(global int *size) { *size = sizeof(%s); }"

-- An initialiser without inner braces gives one value to each member in turn, however deeply they
-- are nested. The bytes of this value then tell each member's type.
local MARK, MARKS, SAMPLE_BYTES = 0x1122334455667788, 256, 4096
local MARKED_AS = {
  { dtype = "f64", bytes = string.pack("d", MARK) },
  { dtype = "i64", bytes = string.pack("i8", MARK) },
  { dtype = "f32", bytes = string.pack("f", MARK) },
  { dtype = "i32", bytes = string.pack("I4", MARK & 0xffffffff) },
  { dtype = "u8", bytes = string.pack("B", MARK & 0xff) },
}

-- These cannot be initialised, so a type of the same layout stands in.
local STAND_INS = {
  half = "ushort",
  atomic_int = "int",
  atomic_uint = "uint",
  atomic_flag = "int",
  atomic_long = "long",
  atomic_ulong = "ulong",
  atomic_float = "float",
  atomic_double = "double",
}

-- What __builtin_classify_type gives. An array counts as a pointer, 5.
local STRUCT, UNION = 12, 13

-- Each step goes from an array to its first element, and stays at anything else. The comma drops
-- the address space.
local SAMPLE = [[


#pragma clang diagnostic ignored "-Weverything"
#define PARLAB_STEP(from, to) \
  __typeof__(__builtin_choose_expr(__builtin_classify_type(*from) == 5, *from, from) + 0) to = 0
kernel void parlab_probe(global int *parlab_facts, global uchar *parlab_bytes) {
  __typeof__(%s) *parlab_0 = 0;
  PARLAB_STEP(parlab_0, parlab_1); PARLAB_STEP(parlab_1, parlab_2); PARLAB_STEP(parlab_2, parlab_3);
  PARLAB_STEP(parlab_3, parlab_4); PARLAB_STEP(parlab_4, parlab_5); PARLAB_STEP(parlab_5, parlab_6);
  constant struct {
    __typeof__(((void)0, *parlab_6)) parlab_element;
    char parlab_rest[%d];
  } parlab_sample = { %s };
  parlab_facts[0] = sizeof *parlab_0;
  parlab_facts[1] = __builtin_classify_type(*parlab_6);
  if (get_global_id(0) < sizeof *parlab_6)
    parlab_bytes[get_global_id(0)] = ((constant uchar *)&parlab_sample)[get_global_id(0)];
}]]

---@param built parlab.DeviceKernel
---@param name string of a type
---@return integer
local function size_of(built, name)
  local source = built.source .. SIZE_OF:format(name)
  local probe = must(backend.build(built.device, source, built.flags, "parlab_probe"))
  local size <close> = must(built.device:zeros(1, "i32"))
  must(backend.launch("device:kernel", probe, { size, range = 1 }))
  return must(size:download())[1] --[[@as integer]]
end

---@param sample string the bytes of an element whose members all hold the mark
---@return table<parlab.Dtype, true>
local function marked_dtypes(sample)
  local dtypes, offset = {}, 0
  while offset < #sample do
    local length = 1
    for _, marked in ipairs(MARKED_AS) do
      if sample:sub(offset + 1, offset + #marked.bytes) == marked.bytes then
        dtypes[marked.dtype], length = true, #marked.bytes
        break
      end
    end
    offset = offset + length
  end
  return dtypes
end

---@param built parlab.DeviceKernel
---@param name string of the type that a pointer points to
---@return integer? bytes nil for a type without a layout, such as a struct that is only declared
---@return table<parlab.Dtype, true>? dtypes of the arrays that fit; nil for any
local function element_of(built, name)
  local marks = ("0x%xL,"):format(MARK):rep(MARKS)
  local source = built.source .. SAMPLE:format(name, MARKS, marks)
  local probe = backend.build(built.device, source, built.flags .. " -w", "parlab_probe")
  if not probe then
    return nil
  end
  local facts <close> = must(built.device:zeros(2, "i32"))
  local sample <close> = must(built.device:zeros(SAMPLE_BYTES, "u8"))
  must(backend.launch("device:kernel", probe, { facts, sample, range = SAMPLE_BYTES }))
  local bytes, class = table.unpack(must(facts:download()):totable() --[=[@as integer[]]=])
  if class == UNION then
    return bytes -- the sample shows only its first member
  end
  local dtypes = marked_dtypes(must(sample:download()):tostring():sub(1, bytes))
  if class == STRUCT or next(dtypes) == nil then
    dtypes.u8 = true
  end
  return bytes, dtypes
end

---Finds the `bytes` that the parameters still lack, and has launches checked against them.
---@param built parlab.DeviceKernel
function layout.learn(built)
  for i, parameter in ipairs(built.parameters) do
    if not parameter.bytes and parameter.space ~= "unsupported" and parameter.type ~= "void*" then
      local dtypes
      if parameter.space == "value" then
        parameter.bytes = size_of(built, parameter.type)
      else
        -- As in "__global int[2]*". A row of unknown length is as good as its elements.
        local name = parameter.type:gsub("%s*%*$", ""):gsub("%[%]", ""):gsub("[%w_]+", STAND_INS)
        parameter.bytes, dtypes = element_of(built, name)
      end
      backend.set_layout(built, i, parameter.bytes or 0, dtypes or {})
    end
  end
end

return layout
