-- Studies of every shape that a report has to show.
local pl = require "parlab"
local from_record = require("parlab.study").from_record

local samples = {}

samples.HOSTILE = "</title><script>alert(1)</script>&amp; \"'\27[2J\r\n\xFF\u{202E}\u{FFFF} %s ]]>"

function samples.record(fields) return from_record("spec", fields) end

function samples.curve(counts, time, name)
  local study = require("spec.support").study_of(time, counts)
  study.name = name
  return study
end

function samples.range(last)
  local counts = {}
  for p = 1, last do
    counts[p] = p
  end
  return counts
end

local DOUBLINGS = { 1, 2, 4, 8, 16, 32, 64 }

--- Five runs of a kernel with 0.04 s of serial code, whose first worker has a tenth more to do.
local function kernel_point(p)
  local point = { p = p, n = 2048, samples = {}, serial = {}, overhead = {}, busy = {} }
  for run, noise in ipairs { 1, 1.01, 0.99, 1.02, 0.985 } do
    local busy = {}
    for worker = 1, p do
      busy[worker] = 0.8 * noise / p * (worker == 1 and p > 1 and 1.1 or 1)
    end
    point.serial[run], point.overhead[run], point.busy[run] = 0.04, 0.0005 * p, busy
    point.samples[run] = 0.04 + 0.0005 * p + busy[1]
  end
  return point
end

local function kernel(counts)
  local points = {}
  for i, p in ipairs(counts) do
    points[i] = kernel_point(p)
  end
  return samples.record {
    name = "matmul",
    points = points,
    created = "2026-01-02T03:04:05Z",
    baselines = { { n = 2048, name = "tuned, serial", samples = { 0.83 } } },
    workload = { kernel = "matmul", dtype = "f64" },
    machine = {
      cpu = "Example CPU",
      processors = 16,
      cores = 16,
      memory = 1 << 34,
      caches = { { level = 1, bytes = 32768 }, { level = 2, bytes = 1 << 20 } },
    },
  }
end

local function sizes(list)
  local counts, ns, times = {}, {}, {}
  for _, n in ipairs(list) do
    for _, p in ipairs(DOUBLINGS) do
      counts[#counts + 1], ns[#ns + 1], times[#times + 1] = p, n, 0.01 + n * 1e-4 / p
    end
  end
  return pl.study { p = counts, n = ns, time = times, name = "sizes" }
end

function samples.all()
  return {
    one = pl.study { p = { 4 }, time = { 2.5 } },
    two = kernel { 1, 2 },
    kernel = kernel { 1, 2, 4, 8, 16 },
    amdahl = samples.curve(DOUBLINGS, function(p) return 10 + 90 / p end, "amdahl"),
    perfect = samples.curve(DOUBLINGS, function(p) return 64 / p end, "perfect"),
    superlinear = samples.curve(DOUBLINGS, function(p) return 9 / p ^ 1.2 end, "superlinear"),
    slowdown = samples.curve(DOUBLINGS, function(p) return 1 / p + 0.03 * p end, "slowdown"),
    dense = samples.curve(samples.range(200), function(p) return 1 + 99 / p end, "dense"),
    ranks = samples.curve({ 48, 96, 192, 384, 768 }, function(p) return 20 + 3e4 / p end, "ranks"),
    extreme = pl.study { p = { 1, 1000, 2000000000 }, time = { 1e100, 1e-100, 1 } },
    weak = pl.study {
      p = { 1, 2, 4, 8, 16 },
      n = { 1e6, 2e6, 4e6, 8e6, 16e6 },
      time = { 5, 5.1, 5.3, 5.8, 6.6 },
    },
    sizes = sizes { 1000, 10000, 100000 },
    many_sizes = sizes(samples.range(12)),
    troubled = samples.record {
      name = "xz -T{p}",
      interrupted = true,
      notes = { "The machine was busy." },
      points = {
        {
          p = 1,
          samples = { 4.1, 4.12, 4.11, 4.09, 4.1, 4.13, 6 },
          cpu = { 4, 4, 4, 4, 4, 4, 4 },
          memory = { 9e7, 9e7, 9e7, 9e7, 9e7, 9e7, 9e7 },
        },
        { p = 2, samples = { 2.3, 2.4 }, cpu = { 4.2, 4.3 }, memory = { 2e8, 2e8 }, failures = 1 },
        {
          p = 4,
          samples = { 2.5, 2.6 },
          cpu = { 4.4, 4.5 },
          memory = { 4e8, 4e8 },
          oversubscribed = true,
        },
        {
          p = 8,
          samples = {},
          failures = 3,
          oversubscribed = true,
          failure = "exit status 1\nxz: big.tar: Cannot allocate memory\n",
        },
      },
    },
    hostile = samples.record {
      name = samples.HOSTILE .. ("long"):rep(40),
      notes = { samples.HOSTILE },
      created = samples.HOSTILE,
      baselines = { { name = samples.HOSTILE, samples = { 2 } } },
      machine = { cpu = samples.HOSTILE, caches = samples.HOSTILE },
      workload = { [samples.HOSTILE] = { samples.HOSTILE, 1.5, {} } },
      points = {
        { p = 1, samples = { 2 } },
        { p = 2, samples = { 1.5 }, failures = 1, failure = samples.HOSTILE .. ("x"):rep(200) },
      },
    },
  }
end

return samples
