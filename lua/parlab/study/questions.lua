-- The questions that a report or the command can put to a study, and their answers.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local diagnose = require "parlab.study.diagnose"
local fit = require "parlab.study.fit"
local options = require "parlab.base.options"
local plan = require "parlab.study.plan"
local predict = require "parlab.study.predict"
local tables = require "parlab.base.tables"
local view = require "parlab.view"

local questions = {}

---@class parlab.Answers
---@field predictions (parlab.Prediction|parlab.MachinePrediction)[]
---@field fits parlab.Fit[]
---@field plan? parlab.Plan

local COUNTS_OR_FALSE = {
  annotation = options.TYPES.counts.annotation .. "|false",
  argument = "P",
  check = function(fn, name, value)
    return value and options.TYPES.counts.check(fn, name, value)
  end,
}

local MODEL_NAMES = { "best", table.unpack(fit.MODELS) }

local MODELS = {
  annotation = "string|string[]",
  argument = "MODEL",
  values = MODEL_NAMES,
  check = function(fn, name, value)
    return check_list(fn, name, type(value) == "table" and value or { value }, function(_, _, model)
      return core.check.choice(fn, name, model, MODEL_NAMES)
    end)
  end,
}

local PROFILE = { annotation = "parlab.Machine", argument = "FILE" }

---@type parlab.Option[]
questions.OPTIONS = {
  diagnose.CORES,
  { "predict", COUNTS_OR_FALSE, "predict the time on so many processors, such as 64 or 64,128" },
  { "on", PROFILE, "predict a kernel on the machine of this profile" },
  { "fit", MODELS, "fit a model, such as amdahl or usl; `best` picks one", repeats = true },
  { "plan", "flag", "say how many processors to use, and which count to measure next" },
  table.unpack(plan.GOALS),
}

---@param fn string the function to blame
---@param study parlab.Study
---@param asked parlab.ReportOptions checked
---@return parlab.Answers
function questions.ask(fn, study, asked)
  local answers = { predictions = {}, fits = {} }
  for i, p in ipairs(asked.predict or {} --[[@as table]]) do
    if asked.on then
      local on_machine = require "parlab.study.on_machine"
      answers.predictions[i] = on_machine.predict(fn, asked.on, study, p, { n = asked.n })
    else
      answers.predictions[i] = predict.study(fn, study, p, { n = asked.n })
    end
  end
  for i, model in ipairs(asked.fit or {} --[[@as table]]) do
    answers.fits[i] = fit.study(fn, study, {
      model = model ~= "best" and model or nil,
      n = model ~= "sized" and asked.n or nil,
    })
  end
  if asked.plan or asked.efficiency or asked.deadline or asked.max_p then
    answers.plan = plan.study(fn, study, {
      efficiency = asked.efficiency,
      deadline = asked.deadline,
      max_p = asked.max_p,
      n = asked.n,
    })
  end
  return answers
end

---A section for each answer.
---@param fn string
---@param study parlab.Study
---@param asked parlab.ReportOptions checked
---@return parlab.Content
function questions.sections(fn, study, asked)
  local answers = questions.ask(fn, study, asked)
  local heading, predictor = "Prediction", predict ---@type parlab.Content, table
  if asked.on then
    heading = view.either(heading, "Prediction on the given machine")
    predictor = require "parlab.study.on_machine"
  end
  return {
    view.section(heading, predictor.lines(answers.predictions)),
    tables.map(answers.fits, fit.section),
    answers.plan and plan.section(answers.plan),
  }
end

return questions
