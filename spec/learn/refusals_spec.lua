local kbp = require "kbp"
local plain = require "spec.learn.support"
local support = require "spec.support"

local near, raises, slice = support.near, support.raises, plain.slice

local X, Y = plain.examples(1, 30, 3, 2)

-- Asserts that `action` leaves the model predicting and learning as before.
local function unharmed(model, action)
  local twin = model:clone():fit(X, Y)
  action(model:fit(X, Y))
  assert.equal(#X, model.rows)
  near(twin:predict(X), model:predict(X), 0)
  for _, each in ipairs { model, twin } do
    assert(each:append({ 1, 2, 3 }, { 4, 5 }))
  end
  near(twin:predict(X), model:predict(X), 0)
end

local function singular(model, message)
  assert.is_nil(model)
  assert.matches("singular or indefinite.*raise lambda", message)
end

describe("clone", function()
  it("takes a table of changes, or none", function()
    local model = kbp.krr {}
    support.raises("the options must be a table", model.clone, model, false)
  end)
end)

describe("a model's options", function()
  it("are refused with the cause", function()
    for words, options in pairs {
      ['unknown option "sigm"; did you mean "sigma"'] = { sigm = 1 },
      ["sigma must be a finite number"] = { sigma = 0 },
      ["got NaN"] = { lambda = 0 / 0 },
      ["lambda must be"] = { lambda = -1 },
      ['kernel must be one of "gaussian"'] = { kernel = "rbf" },
      ["at most 4096), got 5000"] = { rank = 5000 },
      ["rank must be a whole number"] = { rank = 1.5 },
      ["has no sigma"] = { kernel = "linear", sigma = 1 },
      ['are for kernel = "polynomial"'] = { degree = 2 },
      ["the options must be a table"] = 3,
    } do
      raises(words, kbp.krr, options)
    end
    raises("intercept must be true or false", kbp.linear, { intercept = 1 })
  end)
end)

describe("bad rows", function()
  local row, target = { { 1, 2, 3 } }, { { 4, 5 } }
  local CASES = {
    { "X must be a matrix or an array of rows, got nil", nil, target },
    { "Y must be a matrix or an array of rows, got a string", row, "y" },
    { "X: row 2 has 2 values but row 1 has 3", { X[1], { 1, 2 } }, target },
    { "X: row 2, column 3 is NaN", { X[1], { 1, 2, 0 / 0 } }, target },
    { "Y[2] is infinite", row, { { 4, math.huge } } },
    { "X holds a number larger than 1e50", { { 1, 2, -1e200 } }, target },
    { "X has 30 rows but Y has 1", X, target },
    { "there are 2 weights for 1 rows", row, target, { weights = { 1, 1 } } },
    { "weights[1] is negative", row, target, { weights = { -1 } } },
    { "weights[1] is NaN", row, target, { weights = { 0 / 0 } } },
    { 'did you mean "weights"', row, target, { weight = { 1 } } },
  }

  it("are refused by fit and append, and nothing is lost", function()
    for _, model in plain.models() do
      unharmed(model, function()
        for _, case in ipairs(CASES) do
          raises(case[1], model.fit, model, table.unpack(case, 2, 4))
          raises(case[1], model.append, model, table.unpack(case, 2, 4))
        end
      end)
    end
  end)

  it("are refused where their shape is wrong", function()
    local wide = plain.rows(1, 4097)
    for _, model in plain.models() do
      unharmed(model, function()
        local fit, append, predict = model.fit, model.append, model.predict
        raises("X has no rows", fit, model, {}, {})
        raises("from 1 to 4096 columns, got 0", fit, model, { {} }, { 1 })
        raises("from 1 to 4096 columns, got 4097", fit, model, wide, { 1 })
        raises(
          "every weight is zero",
          fit,
          model,
          row,
          target,
          { weights = { 0 } }
        )
        raises("X: row 1 must be an array", fit, model, { 1, 2 }, { 1, 2 })
        raises("Y has 1 columns, but", append, model, row, { 1 })
        raises(
          "X has 2 columns, but the model was fitted to 3",
          predict,
          model,
          { 1, 2 }
        )
        raises("X[2] is NaN", predict, model, { 1, 0 / 0, 3 })
      end)
    end
  end)

  it("past the exact limit are refused, with the way out", function()
    local many = kbp.matrix(plain.rows(30001, 3))
    local targets = many:select { 1, 2 }
    unharmed(kbp.krr(), function(model)
      for _, method in ipairs { model.fit, model.append, model.tune } do
        raises(
          "at most 30000 rows; give it a rank",
          method,
          model,
          many,
          targets
        )
      end
    end)
  end)

  it("that overflow the kernel are refused", function()
    local huge = plain.rows(300, 3)
    huge[300][1] = 1e45
    local targets = plain.rows(300, 2)
    for _, rank in ipairs { 9, 1000 } do
      unharmed(kbp.krr { kernel = "polynomial", rank = rank }, function(model)
        raises("overflow", model.append, model, huge, targets)
        raises("overflow", model.predict, model, huge)
      end)
    end
  end)
end)

describe("repeated rows with lambda 0", function()
  it("get a message from fit, not NaN", function()
    for _, rows in ipairs { 2, 30, 900 } do
      local inputs, targets = plain.examples(rows, rows, 10, 1)
      inputs[rows], targets[rows] = inputs[1], targets[1]
      singular(kbp.krr({ lambda = 0 }):fit(inputs, targets))
    end
  end)

  it("get a message from append, which then adds nothing", function()
    unharmed(kbp.krr { lambda = 0, sigma = 0.5 }, function(model)
      singular(model:append(X[3], Y[3]))
      singular(model:append({ { 0, 0, 0 }, X[3] }, slice(Y, 1, 2)))
      singular(model:append(X, Y))
    end)
  end)

  it("are averaged by the low-rank form", function()
    local model = kbp.krr { lambda = 0, rank = 2 }
    model:fit({ { 1 }, { 1 }, { 1 } }, { 1, 2, 6 })
    near({ 3 }, model:predict { 1 }, 1e-14)
  end)
end)

describe("a Lua kernel", function()
  -- Calls test(model, arm) for an exact and a low-rank model. After arm(fn),
  -- the kernel returns what fn does, from its 20th call on.
  local function each_armed(test)
    for _, rank in ipairs { 9, 1000 } do
      local armed, calls = nil, 0
      local function kernel(x, y)
        calls = calls + 1
        return (armed and calls >= 20 and armed or plain.cauchy)(x, y)
      end
      unharmed(kbp.krr { kernel = kernel, rank = rank }, function(model)
        test(model, function(fn)
          armed, calls = fn, 0
        end)
        armed = nil
      end)
    end
  end

  local function each_method(model, call)
    call(model.fit, model, X, Y)
    call(model.append, model, X, Y)
    call(model.predict, model, X)
    call(model.tune, model, X, Y)
  end

  it("has its error passed on unchanged", function()
    each_armed(function(model, arm)
      each_method(model, function(...)
        local thrown = {}
        arm(function()
          error(thrown)
        end)
        assert.equal(thrown, select(2, pcall(...)))
      end)
    end)
  end)

  it("must return a finite number", function()
    each_armed(function(model, arm)
      for shown, value in pairs { NaN = 0 / 0, ["a string"] = "1" } do
        each_method(model, function(...)
          arm(function()
            return value
          end)
          raises("the kernel must return a finite number, got " .. shown, ...)
        end)
      end
    end)
  end)

  it("cannot yield, use its model or close it", function()
    each_armed(function(model, arm)
      arm(coroutine.yield)
      raises("yield", coroutine.wrap(model.predict), model, X)
      for _, method in ipairs { "predict", "append", "close", "dump" } do
        arm(function()
          model[method](model, X, Y)
        end)
        raises("from inside its own call", model.append, model, X, Y)
      end
    end)
  end)

  it("that is indefinite gets a message", function()
    for _, rank in ipairs { 9, 1000 } do
      for _, sign in ipairs { 1, -1 } do
        local function kernel(x, y)
          return sign * (2 - plain.cauchy(x, y))
        end
        local model = kbp.krr { kernel = kernel, rank = rank, lambda = 0.1 }
        singular(model:fit(X, Y))
      end
    end
  end)
end)

describe("a model", function()
  it("says when it is not fitted, or is closed", function()
    local model = kbp.krr()
    raises("predict: the model is not fitted", model.predict, model, X)
    raises("as model:fit(...)", model.fit, X, Y)
    local numbers = model:fit(X, Y).fitted
    do
      local _ <close> = model
    end
    raises("save: the model is not fitted", model.save, model, "never")
    raises("the model is closed", numbers.predict, numbers, X)
    assert.equal(#X, model:fit(X, Y).rows)
  end)

  -- This is how the interpreter delivers Ctrl-C: by a hook that raises.
  it("stops at any poll of a long job, and is then as it was", function()
    local inputs, targets = plain.examples(2, 2400, 3, 2)
    inputs, targets = kbp.matrix(inputs), kbp.matrix(targets)
    local function interrupt(model, method, rows, polls)
      local hook, mask, count = debug.gethook()
      debug.sethook(function()
        local caller = debug.getinfo(3, "S")
        if debug.getinfo(2, "S").what == "C" and caller.what == "C" then
          polls = polls - 1
          assert(polls ~= 0, "interrupted")
        end
      end, "c")
      local ok, message = pcall(
        model[method],
        model,
        inputs:slice(1, rows),
        targets:slice(1, rows)
      )
      debug.sethook(type(hook) == "function" and hook or nil, mask, count)
      assert.is_false(ok)
      assert.matches("interrupted", message)
    end
    for _, model in plain.models() do
      local rows = model.kind == "krr" and not model.options.rank and 1100
        or 2400
      unharmed(model, function()
        for _, method in ipairs { "fit", "append", "tune" } do
          for polls = 1, 10, 3 do
            interrupt(model, method, rows, polls)
          end
        end
      end)
    end
  end)

  local capped = os.getenv "KBP_SANITIZED" and pending or it
  capped("reports a lack of memory, where OpenBLAS would hang", function()
    local script = [[
      local X = {}
      for i = 1, 12000 do X[i] = { i } end
      local model = require("kbp").krr()
      print(select(2, pcall(model.fit, model, X, X)))
      X = table.move(X, 1, 100, 1, {})
      print(select(2, pcall(model.fit, model, X, X)))
      print(model:clone({ rank = 50 }):fit(X, X).rows)]]
    local command = 'ulimit -v 150000; OPENBLAS_NUM_THREADS=1 timeout 20 "$@"'
    local output =
      support.run("sh", "-c", command, "sh", support.lua, "-e", script)
    assert.equal("not enough memory\nnot enough memory\n100\n", output)
  end)
end)
