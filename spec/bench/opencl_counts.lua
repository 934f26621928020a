-- What can be counted of the kernels for GPUs without one: their traffic under Oclgrind, and their
-- registers as NVIDIA's assembler and LLVM's back end for AMD report them.
local core = require "parlab.core"
local text = require "parlab.base.text"
local traffic = require "spec.opencl.traffic"

local NVIDIA, AMD = { "sm_75", "sm_80", "sm_89", "sm_90" }, "gfx1030"

local function output_of(command)
  local pipe = assert(io.popen(command .. " 2>&1"))
  local output = pipe:read "a"
  assert(pipe:close(), output)
  return output
end

local function has(program)
  local is_found = os.execute("command -v " .. program .. " >/dev/null")
  if not is_found then
    print("opencl counts: " .. program .. " is not installed")
  end
  return is_found
end

local function simulate(flags, code)
  local script = os.tmpname()
  local start = "local pl = require 'parlab'; local device = assert(pl.opencl.device 'oclgrind')\n"
  assert(core.text.write_file(script, start .. code))
  local output = output_of(("oclgrind %s %s %s"):format(flags, core.interpreter, script))
  os.remove(script)
  return output
end

local function report_traffic()
  local cells = { { "counted by Oclgrind", "", "target" } }
  local function add(name, figure, target)
    table.insert(cells, { name, text.number(figure), target })
  end
  local function count(code)
    return traffic.add_up(simulate("--inst-counts --compute-units 80", code))
  end
  local n = 1 << 15
  add("sort of 32,768 i32: keys moved / n", count(traffic.sort(n, "i32")).bytes / (4 * n), "12")
  add("sort of 32,768 f64: keys moved / n", count(traffic.sort(n, "f64")).bytes / (8 * n))
  for _, steps in ipairs { 1, 8 } do
    local name = ("blur 128² f32, steps = %d: cells moved / (cells × steps)"):format(steps)
    add(name, count(traffic.blur(128, steps)).bytes / (4 * 128 * 128 * steps))
  end
  local product = count(traffic.matmul(128, 128))
  add("matmul f32, n = 128: bytes in a load", product.loaded / product.loads, "16")
  print(text.columns(cells, { true }))
end

local function compile(target, dtype, group, tile)
  local types = dtype == "f32" and "-DT=float -DBITS=uint -DLANES=4"
    or "-DT=double -DBITS=ulong -DLANES=2"
  return (
    "cat spec/bench/opencl_builtins.cl csrc/opencl/kernels/common.cl csrc/opencl/kernels/matmul.cl"
    .. " | clang -x cl -cl-std=CL1.2 -O3 -w -S -o - - %s %s -DTOTAL=double -DIS_FLOAT=1"
    .. " -DHAS_F64=1 -DVARIANT=1 -DOPERATION=0 -DGROUP=%d -DTILE=%d"
  ):format(target, types, group, tile)
end

local function registers(dtype, group, tile)
  local ptx, most = os.tmpname(), 0
  local source = output_of(compile("-target nvptx64-nvidia-nvcl -march=sm_75", dtype, group, tile))
  assert(core.text.write_file(ptx, source))
  for _, model in ipairs(NVIDIA) do
    local report = output_of(("ptxas -v -arch=%s -o /dev/null %s"):format(model, ptx))
    assert(not report:find "[1-9]%d* bytes s[tp]", report) -- nothing on the stack, or spilled
    most = math.max(most, tonumber(report:match "Used (%d+) registers") or math.huge)
  end
  os.remove(ptx)
  local amd = output_of(compile("-target amdgcn-amd-amdhsa -nogpulib -mcpu=" .. AMD, dtype, group, tile))
  return most, amd:match ".*; NumVgprs: (%d+)"
end

local SHAPES = [[
  local a, profile = device:zeros({ 1, 1 }, "f32"), {}
  for candidate = 1, math.maxinteger do
    if not pcall(pl.kernels.matmul, a, a, { tune = candidate, profile = profile }) then break end
    print(profile.group, profile.tile)
  end]]

local function report_registers()
  local cells = { { "matmul's registers", "group", "tile", "NVIDIA, the most", AMD, "target" } }
  local shapes = simulate("", SHAPES)
  for _, dtype in ipairs { "f32", "f64" } do
    for group, tile in shapes:gmatch "(%d+)\t(%d+)" do
      local nvidia, amd = registers(dtype, group, tile)
      local verdict = nvidia <= 128 and "128 met" or "128 MISSED"
      table.insert(cells, { dtype, group, tile, tostring(nvidia), amd, verdict })
    end
  end
  print(text.columns(cells, { true }))
end

return function(wanted)
  if wanted "opencl counts of traffic" and has "oclgrind" then
    report_traffic()
  end
  if wanted "opencl counts of registers" and has "oclgrind" and has "clang" and has "ptxas" then
    report_registers()
  end
end
