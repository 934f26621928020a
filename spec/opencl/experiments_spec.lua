local json = require "dkjson"
local opencl = require "spec.opencl.support"
local pl = require "parlab"
local support = require "spec.support"

describe("study:offload", function()
  local function study_of(rows)
    for _, row in ipairs(rows) do
      row.p, row.group, row.queueing, row.upload, row.download = 4, row.group or 64, 0, 0, 0
    end
    return require("parlab.study").from_record("spec", {
      points = { { p = 4, n = 1, samples = { 1 } } },
      device = { name = "<b>", rows = rows },
    })
  end

  it("finds the size from which the best group stays ahead", function()
    local found = study_of({
      { n = 1, cpu = 2, kernel = 1, time = 1 },
      { n = 10, cpu = 1, kernel = 0.5, time = 4 },
      { n = 1000, cpu = 8, kernel = 1, time = 2 },
      { n = 1000, cpu = 8, kernel = 9, time = 10, group = 32 },
    }):offload()
    assert.same({ 100, 1 }, { found.pays_from, found.pays_from_resident }) -- from 1/4 to 4: half way
    assert.same({ 32, 8, 4 }, { found[3].group, found[4].speedup, found[4].speedup_with_transfers })
    local slower = study_of({ { n = 5, cpu = 1, kernel = 0.5, time = 2 } }):offload()
    assert.is_nil(slower.pays_from)
    assert.matches("does not pay at n = 5.*pays%sfrom%sn%s=%s5", tostring(slower))
  end)

  it("answers for the fastest setting, and names it", function()
    local study = study_of {
      { n = 10, cpu = 9, kernel = 1, time = 2, params = { steps = 8 } },
      { n = 10, cpu = 1, kernel = 0.5, time = 4, params = { steps = 1 } },
    }
    local found = study:offload()
    assert.same({ steps = 1 }, found.params)
    assert.same({ nil, 10 }, { found.pays_from, found.pays_from_resident })
    assert.matches("This%sis%sfor%ssteps%s=%s1", tostring(found))
  end)

  it("has a profile with a peak of its own for f32", function()
    local rates = require "parlab.machine.rates"
    local gpu = pl.machine { processors = 4, peak = 1e9, peak_f32 = 64e9, bandwidth = 8e9 }
    assert.same({ 1e9, 32e9 }, { rates.at(gpu, 4, 1, "f64").peak, rates.at(gpu, 2, 1, "f32").peak })
    assert.matches(
      "^usable processors +1\npeak in f32",
      tostring(pl.machine { processors = 1, peak_f32 = 1e9, bandwidth = 1e9 })
    )
  end)

  it("refuses other studies, and damaged ones", function()
    assert.error_matches(function()
      pl.study({ p = { 1 }, time = { 1 } }):offload()
    end, 'backend = "opencl"')
    assert.error_matches(function()
      study_of { { n = 1, cpu = 1, kernel = 0, time = 1 } }
    end, "rows%[1%].kernel must be")
    assert.error_matches(function()
      study_of {}
    end, "must not be empty")
  end)
end)

describe("experiments on a device #timed", function()
  local device = opencl.device(it, pending)
  if not device then
    return
  end

  it("sweep n, the group size and the compute units, and are saved whole", function()
    local dir <close> = support.folder()
    local ps = device.units > 1 and { 1, 2 } or { 1 }
    local study = assert(pl.measure {
      ignore_load = true,
      kernel = "triad",
      dtype = "f32",
      backend = "opencl",
      device = device,
      n = { 1000, 20000 },
      p = ps,
      group = { 32, 256 },
      copy = true,
      runs = 3,
    })
    local found, i = study:offload(), 0
    assert.same({ 4 * #ps, 2 * #ps }, { #found, #study:rows() })
    for _, n in ipairs { 1000, 20000 } do
      for _, p in ipairs(ps) do
        for _, group in ipairs { 32, 256 } do
          i = i + 1
          local row = found[i]
          assert.same({ n, p, group }, { row.n, row.p, row.group })
          assert.is_true(
            row.upload > 0 and row.download > 0 and row.speedup > row.speedup_with_transfers
          )
        end
      end
    end
    assert.equal(math.min(found[1].kernel, found[2].kernel), study:rows()[1].time)
    assert.matches(
      "^triad on .*queueing +upload +kernel +download.*with transfers.*offloading",
      tostring(study)
    )
    assert(study:save(dir "study.json"))
    assert.same(found, pl.load(dir "study.json"):offload())
    assert(study:report(dir "study.html"))
    support.contains("The device against the CPU", support.read(dir "study.html"))
  end)

  it("sweep parameters, of which one setting can be selected from the saved study", function()
    local dir <close> = support.folder()
    local options = { kernel = "sum", backend = "opencl", device = device, n = 1000, runs = 1 }
    options.p, options.ignore_load = device.units, true
    options.params = { dtype = { "f32", "i32" }, group = { 16, 64 } }
    local study = assert(pl.measure(options))
    assert.same({ 4, 4 }, { #study:rows(), #study:offload() })
    assert(study:save(dir "study.json"))
    local one = pl.load(dir "study.json"):select { dtype = "i32", group = 16 }
    local found = one:offload()
    assert.same({ 1, 16, "i32" }, { #found, found[1].group, found.params.dtype })
    assert.equal(one:best().time, found[1].kernel)

    options = { kernel = "sum", params = { backend = "pthreads,opencl" } }
    support.contains("opencl needs a study of its own", support.error_of(pl.measure, options))
  end)

  it("keep a point that the device cannot run as a failure", function()
    local options =
      { kernel = "sort", dtype = "f32", backend = "opencl", device = device, n = 100, runs = 1 }
    options.p = { 1, device.units + 1 }
    assert.matches("has only %d+ compute units", assert(pl.measure(options)).points[2].failure)
    options.pin = true
    support.raises("pl.measure: the kernel sort has no option pin on a device", pl.measure, options)
    support.raises(
      "pl.measure: the kernel sum has no option group",
      pl.measure,
      { kernel = "sum", group = 32 }
    )
  end)

  it("measure the device's roofline #unsanitized", function()
    local study = assert(pl.measure {
      ignore_load = true,
      kernel = "matmul",
      dtype = "f32",
      backend = "opencl",
      device = device,
      n = 64,
      p = device.units,
      runs = 1,
      probe = true,
    })
    local row, profile = study:roofline()[1], study.machine
    assert.same(
      { device.name, 2 * 64 ^ 3, profile.peak_f32 },
      { profile.cpu, row.flops, row.roof.peak }
    )
    -- No core does more than 64 flops in a cycle, or runs at 6 GHz.
    assert.is_true(profile.peak > 1e8 and profile.peak_f32 < 64 * 6e9 * device.units)
    assert.matches("of the limit", tostring(study))
  end)

  it("put the models beside the micro-benchmarks", function()
    local strides = assert(device:probe_stride { strides = { 1, 4, 64 }, budget = 0.01 })
    assert.same(
      { 1, 4, 0.25, 1 / 16 },
      { strides[1].efficiency, strides[2].stride, strides[2].predicted, strides[3].predicted }
    )
    local periods = assert(device:probe_divergence { periods = "2", budget = 0.01 })
    assert.is_true(periods[1].predicted == 0.5 and periods[1].efficiency > 0)
    assert.matches("^period +time +efficiency +model\n +2 .* 50%%\n", tostring(periods))
    assert.error_matches(function()
      device:probe_stride { strides = 2048 }
    end, "at most 1024")
  end)

  it("are one command #unsanitized", function()
    local run =
      support.parlab("opencl", "--device", "cpu", "--budget", "0.05", "--blas-tflops", "1000")
    assert.same({ "", 0 }, { run.err, run.code })
    assert.matches(
      "(%d+) of %1 checks agree.*Peak in f32.*matmul f32.*Strided.*70%% of the vendor's BLAS .*missed",
      run.out
    )
    run = support.parlab("opencl", "--list", "--json")
    assert.equal(device.name, json.decode(run.out)[device.index].name)
    run = support.parlab("opencl", "--device", "no such")
    assert.same({ "", 1 }, { run.out, run.code })
    assert.matches("^parlab: no OpenCL device matches", run.err)
    assert.equal(2, support.parlab("opencl", "--device", "0").code)
    run = support.parlab(
      "scale",
      "--kernel",
      "pi",
      "-n",
      "1000",
      "--backend",
      "opencl",
      "--group",
      "256",
      "--runs",
      "1",
      "--json"
    )
    assert.equal(256, json.decode(run.out).device.rows[1].group)
  end)
end)
