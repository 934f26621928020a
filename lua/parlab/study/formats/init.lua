-- The formats of studies. Each reads a file into a study's record, or writes one, or both.
local extrap = require "parlab.study.formats.extrap"
local formats = require "parlab.base.formats"
local hyperfine = require "parlab.study.formats.hyperfine"

return formats.registry {
  require "parlab.study.formats.native",
  require "parlab.study.formats.csv",
  require "parlab.study.formats.markdown",
  hyperfine.JSON,
  require "parlab.study.formats.gbench",
  extrap.JSON,
  require "parlab.study.formats.records", -- it takes any JSON
  extrap.TEXT,
  require "parlab.study.formats.pairs",
  hyperfine.CSV,
  require "parlab.study.formats.sacct",
  (require "parlab.study.formats.tables"), -- it takes anything
}
