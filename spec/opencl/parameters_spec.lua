local opencl = require "spec.opencl.support"
local pl = require "parlab"
local support = require "spec.support"

local TYPES = [[
  typedef float real;
  typedef real row[2];
  typedef long block[2][3];
  typedef int4 quad;
  typedef double float6;
  typedef struct { float x, y; } point;
  typedef struct { char tag; struct { int id; float2 at[2]; } inner; } record;
  typedef union { float f; int i; } either;
  struct weights { double w[300]; };
  enum colour { RED };
]]

describe("the parameters of a user's kernel", function()
  local device = opencl.device(it, pending)
  if not device then
    return
  end

  local function build(parameters, body)
    return assert(device:kernel(("%s kernel void f(%s) { %s }"):format(TYPES, parameters, body)))
  end

  for _, case in ipairs {
    { "global int a[2][2]", 8, "i32" },
    { "global const float a[2][3][4]", 48, "f32" },
    { "constant unsigned int a[][2]", 8, "i32" },
    { "global double4 (*a)[3]", 96, "f64" },
    { "global ulong (*a)[]", 8, "i64" },
    { "global real *a", 4, "f32" },
    { "constant row *a", 8, "f32" },
    { "global block a[2][2]", 96, "i64" },
    { "global quad *a", 16, "i32" },
    { "global float6 *a", 8, "f64" },
    { "global enum colour *a", 4, "i32" },
    { "global half *a", 2, "u8" },
    { "global half a[2][3]", 6, "u8" },
    { "global point *a", 8, "f32 u8" },
    { "global record a[2][2]", 64, "f32 i32 u8" },
    { "global const struct weights *a", 2400, "f64 u8" },
    { "global either *a", 4, "f64 f32 i64 i32 u8" },
    { "global void *a", nil, "f64 f32 i64 i32 u8" },
  } do
    local parameter, bytes, expected = table.unpack(case, 1, 3)
    it(parameter .. " takes " .. expected, function()
      local kernel, taken = build(parameter, ""), {}
      for _, dtype in ipairs { "f64", "f32", "i64", "i32", "u8" } do
        local ran, problem = pcall(kernel.run, kernel, { pl.zeros(4800, dtype), range = 1 })
        if ran then
          table.insert(taken, dtype)
        else
          support.contains("must be an array of " .. expected:gsub(" ", " or ") .. ",", problem)
        end
      end
      assert.same({ expected, bytes }, { table.concat(taken, " "), kernel.parameters[1].bytes })
    end)
  end

  it("index rows, also in local memory", function()
    local transpose = build(
      "global int a[2][2], local int room[2][2]",
      [[int i = get_local_id(0), j = get_local_id(1);
        room[j][i] = a[i][j];
        barrier(CLK_LOCAL_MEM_FENCE);
        a[i][j] = room[i][j];]]
    )
    local a = pl.array({ { 1, 2 }, { 3, 4 } }, "i32")
    assert(transpose:run { a, 2, range = { 2, 2 }, group = { 2, 2 } })
    assert.same({ { 1, 3 }, { 2, 4 } }, a:totable())
    assert.error_matches(function()
      transpose:run { a, device.local_memory // 8 + 1, range = 1 }
    end, "takes more local memory")
  end)

  it("must be whole elements", function()
    for _, case in ipairs {
      { "global point *a", pl.zeros(3, "f32"), "whole elements of 8 bytes" },
      { "global record *a", pl.zeros(21, "u8"), "whole elements of 32 bytes" },
      { "global float3 *a", pl.zeros(6, "f32"), "whole elements of 16 bytes" },
      { "global float3 *a", pl.zeros({ 4, 3 }, "f32"), "whole elements of 16 bytes" },
      { "local point *a", 4, "counts bytes, and must be a multiple of 8" },
    } do
      local kernel = build(case[1], "")
      assert.error_matches(function()
        kernel:run { case[2], range = 1 }
      end, case[3])
    end
    assert(build("global float4 *a", ""):run { pl.zeros(6, "f32"), range = 1 })
  end)

  it("may be a struct whose name starts like an image's, but no image", function()
    local source = "typedef struct { int w; } image_size; kernel void f(%s a) {}"
    assert.equal("value", device:kernel(source:format "image_size").parameters[1].space)
    assert.equal("unsupported", device:kernel(source:format "image2d_t").parameters[1].space)
  end)
end)
